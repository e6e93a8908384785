- group: Examples
  points: 9
  tests:
    - {call: encode, args: {text: aaabcc}, returns: a3b1c2}
    - {call: encode, args: {text: z}, returns: z1}
    - {call: encode, args: {text: ""}, returns: ""}
- group: Style
  points: 5
  manual: The names are clear, and no code is repeated.
