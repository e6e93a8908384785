"""The course's linked list. The grader uses its own copy of this file, so do not change it."""


class Node:
    """One value of a list. An empty list is None."""

    def __init__(self, value: int, next: "Node | None" = None) -> None:
        self.value = value
        self.next = next

    def __repr__(self) -> str:
        return f"Node({self.value}, {self.next})"


def from_list(values: list[int]) -> Node | None:
    """The first node of a linked list of these values."""
    head = None
    for value in reversed(values):
        head = Node(value, head)
    return head
