- group: More texts
  points: 4
  tests:
    - {call: count_vowels, args: {text: Ada}, returns: 2}
    - {call: count_vowels, args: {text: one two three four}, returns: 7}
