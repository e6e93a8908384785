import java.util.*;

class Stack {
    final Deque<Integer> items = new ArrayDeque<>();

    void push(int x) { items.push(x); }

    int pop() { return items.pop(); }
}
