import java.util.*;
import java.util.stream.IntStream;

public class Box implements Comparable<Box>, Iterable<Integer> {
    public static int made = 0;
    public int size;
    public Box inner;

    public Box() { this(1); }

    public Box(int size) {
        made++;
        this.size = size;
    }

    public static Box unit() { return new Box(1); }

    public Box grow(int by) {
        size += by;
        return this;
    }

    public int size() { return size; }

    @Override public boolean equals(Object other) { return size == ((Box) other).size; }

    @Override public int compareTo(Box other) { return size - other.size; }

    @Override public int hashCode() { return size; }

    @Override public String toString() { return "box of " + size; }

    @Override public Iterator<Integer> iterator() { return IntStream.range(0, size).iterator(); }
}
