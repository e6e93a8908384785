- group: Examples
  points: 6
  tests:
    - {call: count_vowels, args: {text: banana}, returns: 3}
    - {call: count_vowels, args: {text: rhythm}, returns: 0}
    - {call: count_vowels, args: {text: queue}, returns: 4}
