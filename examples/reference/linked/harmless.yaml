"while before.next is not None and (before.next.value < value):": Equal values look the same in either order.
"if head is None or (value <= head.value):": Equal values look the same in either order.
