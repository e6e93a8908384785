# Each Sudoku case pairs a legal board with an illegal one, so that a constant answer earns nothing.

- group: isLegalSudoku
  points: 10
  tests:
    - name: Rows
      steps:
        - &legal
          call: isLegalSudoku
          args: {board: [[1, 0, 0, 4], [0, 4, 1, 0], [0, 0, 0, 0], [4, 0, 0, 1]]}
          returns: true
          hint: This board is legal. A 0 is a blank, and blanks may repeat.
        - call: isLegalSudoku
          args: {board: [[0, 0, 0, 0], [0, 0, 0, 0], [2, 0, 0, 2], [0, 0, 0, 0]]}
          returns: false
          hint: A row repeats a number.
    - name: Columns
      steps:
        - *legal
        - call: isLegalSudoku
          args: {board: [[0, 3, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0], [0, 3, 0, 0]]}
          returns: false
          hint: A column repeats a number.
    - name: Blocks
      steps:
        - *legal
        - call: isLegalSudoku
          args: {board: [[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 4, 0], [0, 0, 0, 4]]}
          returns: false
          hint: A block repeats a number.
    - name: Too large a number
      steps:
        - *legal
        - call: isLegalSudoku
          args: {board: [[0, 0, 0, 0], [0, 5, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]]}
          returns: false
          hint: No number may be larger than the board is wide.
    - name: A negative number
      steps:
        - *legal
        - call: isLegalSudoku
          args: {board: [[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, -1], [0, 0, 0, 0]]}
          returns: false
          hint: No number may be negative.
    - name: The smallest board
      hint: A board may be 1 by 1.
      steps:
        - {call: isLegalSudoku, args: {board: [[1]]}, returns: true}
        - {call: isLegalSudoku, args: {board: [[0]]}, returns: true}
        - {call: isLegalSudoku, args: {board: [[2]]}, returns: false}
    - name: Legal, though it cannot be solved
      steps:
        - call: isLegalSudoku
          args: {board: [[1, 2, 0, 0], [0, 0, 3, 0], [0, 0, 4, 0], [0, 0, 0, 0]]}
          returns: true
          hint: A legal board need not be solvable.
        - call: isLegalSudoku
          args: {board: [[1, 2, 3, 4], [2, 3, 4, 1], [3, 4, 1, 2], [4, 1, 2, 3]]}
          returns: false
          hint: A block repeats a number.
    - name: Larger boards
      generate: {using: boards, count: 6, seed: 1, with: {sizes: [9, 16]}, valid: are_boards}
      hint: A board may be 9 by 9, 16 by 16 or larger. Work the sizes out from len(board).
      steps:
        - {call: isLegalSudoku, args: {board: !ref legal}, returns: true, unchanged: board}
        - {call: isLegalSudoku, args: {board: !ref illegal}, returns: false, unchanged: board}

- group: friendsOfFriends
  points: 8
  tests:
    - name: A chain
      call: friendsOfFriends
      args: {d: {ann: [bo], bo: [ann, cy], cy: [bo, di], di: [cy]}}
      returns: {ann: [cy], bo: [di], cy: [ann], di: [bo]}
      hint: Nobody is their own friend of a friend.
    - name: Direct friends do not count
      call: friendsOfFriends
      args: {d: {ann: [bo, cy], bo: [ann, cy], cy: [ann, bo, di], di: [cy]}}
      returns: {ann: [di], bo: [di], cy: [], di: [ann, bo]}
    - name: Somebody with no friends
      call: friendsOfFriends
      args: {d: {ann: [bo], bo: [ann, cy], cy: [bo], di: []}}
      returns: {ann: [cy], bo: [], cy: [ann], di: []}
    - name: One-way friendship
      call: friendsOfFriends
      args: {d: {ann: [bo], bo: [cy], cy: []}}
      returns: {ann: [cy], bo: [], cy: []}
      hint: Friendship may be one-way.
    - name: A crowd
      call: friendsOfFriends
      generate: {using: friends, count: 4, seed: 2, with: {people: 30, loner: true}, valid: is_network}
      oracle: reference
      unchanged: d

- {group: No recursion, penalty: 5, rule: {not_recursive: true}}
- {group: No classes, penalty: 5, rule: {forbid: class, except_in: [Struct]}}
- {group: Short functions, note: true, rule: {max_lines: 20}}
- group: Name and id
  note: true
  rule: {header: '\A(?![\s\S]*YOUR NAME)[\s\S]*[^\W\d]{2}\W+[^\W\d]{2}'}
  hint: The comment at the top of the file does not seem to give a name and an id.

- group: playSudoku
  points: 55
  evidence: sudoku_game
  manual: >-
    In MVC, using isLegalSudoku: boards of 1, 4 and 9; placing and changing numbers; illegal and solved positions
    shown; unlimited undo and redo; a timer; a help screen on h and ? that explains every command.
  rubric:
    - {points: -55, text: The game does not start}
    - {points: -10, text: Numbers cannot be placed or changed}
    - {points: -6, text: 'It does not handle boards of 1, 4 and 9'}
    - {points: -6, text: Illegal positions are not shown}
    - {points: -4, text: A solved board is not shown}
    - {points: -10, text: Undo or redo is missing or limited}
    - {points: -4, text: The timer does not run}
    - {points: -5, text: The help screen is missing or incomplete}
    - {points: -5, text: 'Model, view and controller are mixed'}
- group: play2048
  bonus: 5
  manual: A playable 2048; animated for full marks.
  rubric: [{points: 3, text: It can be played}, {points: 2, text: The tiles are animated}]
