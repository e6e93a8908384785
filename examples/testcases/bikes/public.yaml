- group: Cleaning
  points: 2
  hint: Leave out the rides with no length, and those under two minutes.
  tests:
    - {get: ride_count, returns: 20}

- {group: The clean table, points: 2, suite: tests/test_table.py}

- group: median_minutes
  points: 2
  all_or_nothing: true
  tests:
    - {call: median_minutes, args: {station: Harbour}, returns: 12.0}
    - {call: median_minutes, args: {station: Library}, returns: 19.0}

- group: busiest_station
  points: 2
  all_or_nothing: true
  tests:
    - {call: busiest_station, args: {month: 4}, returns: Harbour}
    - {call: busiest_station, args: {month: 6}, returns: Library}

- group: long_rides
  points: 2
  all_or_nothing: true
  tests:
    - {call: long_rides, args: {minutes: 20}, returns: {casual: 8, member: 1}}
    - {call: long_rides, args: {minutes: 15}, returns: {casual: 8, member: 3}}

- {group: No loops, penalty: 2, rule: {forbid: [for, while]}}
