- group: Doubles
  points: 2
  tests:
    - {stdin: "21", stdout: "42"}
    - {stdin: "-1", stdout: "-2"}
