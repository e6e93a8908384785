- group: Other stations and months
  points: 3
  tests:
    - {call: median_minutes, args: {station: Park}, oracle: reference}
    - {call: busiest_station, args: {month: 5}, oracle: reference}
    - {call: median_minutes, args: {station: Market}, oracle: reference}

- group: Edges
  points: 1
  hint: A ride of exactly that length counts, and a kind of rider with no such ride is left out.
  tests:
    - {call: long_rides, args: {minutes: 63}, returns: {casual: 2}}
