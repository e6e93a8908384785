- group: is_on_board
  points: 7
  tests:
    # c a t
    # r s o
    # d e g
    - name: Letters must touch
      steps:
        - {call: is_on_board, args: {board: catrsodeg, word: cards}, returns: true, hint: Diagonal squares touch too.}
        - {call: is_on_board, args: {board: catrsodeg, word: cog}, returns: false}
    - name: No square twice
      steps:
        - {call: is_on_board, args: {board: catrsodeg, word: goat}, returns: true}
        - {call: is_on_board, args: {board: catrsodeg, word: toast}, returns: false, hint: No square may be used twice.}
    - name: Rows do not wrap around
      steps:
        - {call: is_on_board, args: {board: catrsodeg, word: red}, returns: true}
        - {call: is_on_board, args: {board: catrsodeg, word: tree}, returns: false}
        - {call: is_on_board, args: {board: catrsodeg, word: atr}, returns: false, hint: A row's end touches no start.}
    - name: Letter case
      hint: Boards and words may be in any letter case.
      steps:
        - {call: is_on_board, args: {board: CATRSODEG, word: COG}, returns: false}
        - {call: is_on_board, args: {board: CATRSODEG, word: cat}, returns: true}
        - {call: is_on_board, args: {board: catrsodeg, word: Cat}, returns: true}

- group: solve_board
  points: 14
  tests:
    - name: A small board
      call: solve_board
      args: {board: catrsodeg, words: [car, card, cards, cat, cog, dog, goat, red, zoo]}
      check: all_words
    - {name: Short words, call: solve_board, args: {board: CATRSODEG, words: [a, at, go, cat]}, check: all_words}
    - {name: No square twice, call: solve_board, args: {board: catrsodeg, words: [oats, toast]}, check: all_words}
    - {name: Q is a plain letter, call: solve_board, args: {board: qatiusret, words: [qat, quat, quit, quest]}, check: all_words}
    - {name: Real boards, call: solve_board, generate: {using: board_and_words, count: 3, seed: 1, valid: is_square}, check: all_words}

- group: score_players
  points: 8
  tests:
    - name: Each length
      call: score_players
      args:
        typed: {c: [cat], d: [card], e: [cards], f: [carder], g: [carders], h: [cardinal], i: [cardinality]}
        solution: [cat, card, cards, carder, carders, cardinal, cardinality]
      returns: {c: 1, d: 1, e: 2, f: 3, g: 5, h: 7, i: 7}
    - name: Shared words cancel
      call: score_players
      args: {typed: {ann: [cat, cards], bo: [cat, red], cy: []}, solution: [cat, cards, red]}
      returns: {ann: 2, bo: 1, cy: 0}
    - name: A repeat counts once, and other words not at all
      call: score_players
      args: {typed: {ann: [cards, cards, dog]}, solution: [cards]}
      returns: {ann: 2}
    - name: Letter case
      call: score_players
      args: {typed: {ann: [CAT, Cards], bo: [cat]}, solution: [cat, cards]}
      returns: {ann: 2, bo: 0}

- group: The program
  points: 8
  limits: {time: 20s}
  tests:
    - {name: Solves a board, argv: [--solve, catrsodeg], check: printed_words}
    - name: Another dictionary, with accents
      files: {mots.txt: "été\nthé\nete\nhâte\nthe\n"}
      argv: [--solve, ÉTHÉ, --dictionary, mots.txt]
      check: printed_words
    - {name: A board that is not square, argv: [--solve, abcde], exit_code: nonzero, check: explained}

- group: The terminal game
  points: 15
  manual: Turns, !done, a timer that ends a turn, shared words cancelled, each word's points or why none, and the winner.
  rubric:
    - {points: -15, text: The game cannot be played}
    - {points: -3, text: 'Turns or !done do not work'}
    - {points: -3, text: The timer does not end a turn}
    - {points: -3, text: Shared words are not cancelled}
    - {points: -3, text: 'A word''s points, or why it has none, are not shown'}
    - {points: -2, text: The winner is not named}
- group: Boards and hints
  points: 10
  manual: Boards drawn from letter n-grams; hints by letter, region and definition.
  rubric:
    - {points: -4, text: Boards are not drawn from n-grams}
    - {points: -2, text: No hint by letter}
    - {points: -2, text: No hint by region}
    - {points: -2, text: No hint by definition}
- group: Playing over a network
  bonus: 10
  manual: A server and clients that play one board at the same time.
  rubric:
    - {points: 5, text: Several clients play one board}
    - {points: 3, text: All of them see the results}
    - {points: 2, text: A client that leaves does not stop the game}
