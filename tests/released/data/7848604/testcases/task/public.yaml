- group: Basics
  points: 10
  tests:
    - {call: f, args: {n: 1}, returns: 2}
- group: Style
  points: 5
  manual: Is it neat?
  rubric:
    - {points: -2, text: No comments}
    - {points: -1, text: Poor names}
