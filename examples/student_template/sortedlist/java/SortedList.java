import java.util.Comparator;
import java.util.Iterator;
import java.util.function.Predicate;

/** A list that keeps its items in order. */
public class SortedList<T> implements Iterable<T> {
    public SortedList(Comparator<? super T> order) {
        throw new UnsupportedOperationException("write the constructor");
    }

    public int size() {
        throw new UnsupportedOperationException("write size");
    }

    /** The item goes after any that are equal to it. */
    public void add(T item) {
        throw new UnsupportedOperationException("write add");
    }

    public T get(int index) {
        throw new UnsupportedOperationException("write get");
    }

    /** Returns how many items it has removed. */
    public int removeIf(Predicate<? super T> isUnwanted) {
        throw new UnsupportedOperationException("write removeIf");
    }

    @Override
    public Iterator<T> iterator() {
        throw new UnsupportedOperationException("write iterator");
    }
}
