format: 1
title: Bike rides
entry: {python: lab.ipynb}
packages: [numpy, pandas]
files: [data/rides.csv]
api: |
  ride_count: int
  median_minutes(station: str) -> float
  busiest_station(month: int) -> str
  long_rides(minutes: int) -> dict[str, int]
