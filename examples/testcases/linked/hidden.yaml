- group: insert_sorted
  points: 4
  all_or_nothing: true
  hint: The new value may belong at the front, or at the end, or the list may be empty.
  tests:
    - {call: insert_sorted, args: {head: null, value: 3}, returns: {value: 3, next: null}}
    - name: Anywhere
      generate: {using: sorted_values_and_one_more, count: 12, seed: 2}
      steps:
        - {call: from_list, as: head}
        - {call: insert_sorted, args: {head: !ref head}, oracle: reference}

- group: Long lists
  points: 1
  tests:
    - name: A thousand nodes
      generate: {using: some_values, count: 1, seed: 3, with: {least: 1000, most: 1000}}
      steps:
        - {call: from_list, as: head}
        - {call: reverse, args: {head: !ref head}, oracle: reference}

- group: item_at
  points: 1
  hint: An index below 0 is out of range too.
  tests:
    - steps:
        - {call: from_list, args: {values: [7, 8]}, as: head}
        - {call: item_at, args: {head: !ref head, index: -1}, raises: IndexError}
