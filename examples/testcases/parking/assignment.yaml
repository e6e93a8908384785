format: 1
title: Parking fees
entry: {python: parking.py}
limits: {time: 2s}
