- group: is_on_board
  points: 8
  tests:
    - name: Paths and near misses
      generate: {using: path_and_miss, count: 18, seed: 101, valid: is_square}
      hint: A path may turn in all eight directions, but not jump, wrap around, or come back to a square.
      steps: &both
        - {call: is_on_board, args: {word: !ref present}, returns: true}
        - {call: is_on_board, args: {word: !ref absent}, returns: false}
    - name: Boards with many equal letters
      generate: {using: ambiguous_path, count: 10, seed: 102, valid: is_square}
      hint: When one way leads nowhere, go back and try the others.
      steps: *both

- group: solve_board
  points: 16
  tests:
    - name: Real boards
      call: solve_board
      generate: {using: board_and_words, count: 10, seed: 103, valid: is_square}
      check: all_words
      hint: Boards may have any size. A word may be the beginning of a longer one.
    - name: Few letters
      call: solve_board
      generate: {using: few_letters, count: 6, seed: 104, valid: is_square}
      check: all_words
      hint: A square that one path has used is free for the next path.

- group: score_players
  points: 7
  tests:
    - call: score_players
      generate: {using: players, count: 12, seed: 105}
      oracle: reference
      hint: A word scores once, and only if it is in the solution and no other player has it.

- group: The program
  points: 7
  limits: {time: 20s}
  tests:
    - {name: A large board, argv: [--solve, RSCLSDEIAEGNTRPIAESOLMIDC], check: printed_words, hint: A 5×5 board has 20 s. Use a trie.}
    - name: Four by four
      argv: [--solve, tnesiaqurdlopeyb]
      check: printed_words
    - name: A missing dictionary
      argv: [--solve, abcd, --dictionary, nowhere.txt]
      exit_code: nonzero
      check: explained
      hint: A missing dictionary needs a message and an exit status other than 0, not a traceback.
