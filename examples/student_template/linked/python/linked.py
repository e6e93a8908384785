from node import Node


def length(head: Node | None) -> int:
    raise NotImplementedError


def reverse(head: Node | None) -> Node | None:
    raise NotImplementedError


def insert_sorted(head: Node | None, value: int) -> Node:
    raise NotImplementedError


def item_at(head: Node | None, index: int = 0) -> int:
    raise NotImplementedError
