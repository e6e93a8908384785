- {group: Height and paths, points: 4, doctests: docs/functions.py}

- {group: Pruning, points: 2, doctests: docs/*.txt}

- group: Showing
  points: 2
  tests:
    - name: Three levels
      doctest: |
        >>> show(Tree(1, [Tree(2, [Tree(3)]), Tree(4)]))
        1
          2
            3
          4
