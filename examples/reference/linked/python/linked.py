from node import Node


def length(head: Node | None) -> int:
    count = 0
    while head is not None:
        count += 1
        head = head.next
    return count


def reverse(head: Node | None) -> Node | None:
    result = None
    while head is not None:
        result = Node(head.value, result)
        head = head.next
    return result


def insert_sorted(head: Node | None, value: int) -> Node:
    if head is None or value < head.value:
        return Node(value, head)
    before = head
    while before.next is not None and before.next.value <= value:
        before = before.next
    before.next = Node(value, before.next)
    return head


def item_at(head: Node | None, index: int = 0) -> int:
    position = 0
    while head is not None:
        if position == index:
            return head.value
        position += 1
        head = head.next
    raise IndexError(f"there is no item {index}")
