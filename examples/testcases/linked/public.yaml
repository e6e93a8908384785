- group: length
  points: 2
  tests:
    - name: No nodes, and three
      steps:
        - {call: length, args: {head: null}, returns: 0}
        - {call: from_list, args: {values: [4, 5, 6]}, as: head}
        - {call: length, args: {head: !ref head}, returns: 3, unchanged: head}

- group: reverse
  points: 3
  all_or_nothing: true
  hint: Make new nodes, and leave the old list as it is.
  tests:
    - name: Two nodes
      steps:
        - {call: from_list, args: {values: [1, 2]}, as: head}
        - call: reverse
          args: {head: !ref head}
          returns: {value: 2, next: {value: 1, next: null}}
          unchanged: head
    - name: Longer lists
      generate: {using: some_values, count: 3, seed: 1}
      steps:
        - {call: from_list, as: head}
        - {call: reverse, args: {head: !ref head}, oracle: reference, unchanged: head}

- group: insert_sorted
  points: 2
  tests:
    - name: In the middle
      steps:
        - {call: from_list, args: {values: [1, 5]}, as: head}
        - {call: insert_sorted, args: {head: !ref head, value: 3}, oracle: reference}
        - {get: head.next, as: second}
        - {get: second.value, returns: 3, hint: Put the new node into the list that you were given.}

- group: item_at
  points: 2
  tests:
    - name: The first, the last, and past the end
      steps:
        - {call: from_list, args: {values: [7, 8]}, as: head}
        - {call: item_at, args: {head: !ref head}, returns: 7}
        - {call: item_at, args: {head: !ref head, index: 1}, returns: 8}
        - {call: item_at, args: {head: !ref head, index: 2}, raises: IndexError, message: {contains: "2"}}

- {group: No Python lists, penalty: 3, rule: {forbid: [list, sorted, reversed, .append, from_list]}}
