format: 1
title: Linked lists
entry: {python: linked.py}
provided: support
limits: {time: 2s}
api: |
  Node(value: int, next: Node | None = None)
  Node.value: int
  Node.next: Node | None
  from_list(values: list[int]) -> Node | None
  length(head: Node | None) -> int
  reverse(head: Node | None) -> Node | None
  insert_sorted(head: Node | None, value: int) -> Node
  item_at(head: Node | None, index: int = 0) -> int
