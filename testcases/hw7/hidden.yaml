- group: isLegalSudoku
  points: 15
  tests:
    # 29 cases: one for each row (or column, or block) of a board of 4, of 9 and of 16.
    - name: Every row
      generate: {using: one_repeat, count: 29, seed: 101, with: {unit: row}, valid: are_boards}
      hint: Check every row, on boards of every size.
      steps: &both
        - call: isLegalSudoku
          args: {board: !ref legal}
          returns: true
          hint: A legal board may have any size, and any number of blanks.
        - {call: isLegalSudoku, args: {board: !ref illegal}, returns: false}
    - name: Every column
      generate: {using: one_repeat, count: 29, seed: 102, with: {unit: column}, valid: are_boards}
      hint: Check every column, on boards of every size.
      steps: *both
    - name: Every block
      generate: {using: one_repeat, count: 29, seed: 103, with: {unit: block}, valid: are_boards}
      hint: Check every block, on boards of every size.
      steps: *both
    - name: Numbers out of range
      generate: {using: one_out_of_range, count: 16, seed: 104, valid: are_boards}
      hint: Every number must lie between 0 and the width of the board.
      steps: *both
    - name: Full and empty boards
      generate: {using: extremes, count: 10, seed: 105, valid: are_boards}
      hint: Look for repeats themselves; a row with the right sum can still be illegal.
      steps: *both

- group: friendsOfFriends
  points: 12
  tests:
    - name: Mutual friends
      call: friendsOfFriends
      generate: {using: friends, count: 8, seed: 106, with: {people: 9, mutual: true}, valid: is_network}
      oracle: reference
      hint: Leave out the person and their direct friends, and keep empty sets.
    - name: One-way friends
      call: friendsOfFriends
      generate: {using: friends, count: 8, seed: 107, with: {people: 12}, valid: is_network}
      oracle: reference
      hint: Friendship may be one-way, and only two steps count.
    - name: The smallest inputs, and a large one
      generate: {using: friends, count: 2, seed: 108, with: {people: 200}, valid: is_network}
      hint: Return a new dict with the same keys, however few or many, and leave the argument as it was.
      steps:
        - {call: friendsOfFriends, args: {d: {}}, returns: {}}
        - {call: friendsOfFriends, args: {d: {zed: []}}, returns: {zed: []}}
        - {call: friendsOfFriends, oracle: reference, unchanged: d}
