import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Predicate;

/** A list that keeps its items in order. */
public class SortedList<T> implements Iterable<T> {
    private final Comparator<? super T> order;
    private Object[] items = new Object[4];
    private int size;

    public SortedList(Comparator<? super T> order) {
        this.order = order;
    }

    public int size() {
        return size;
    }

    /** The item goes after any that are equal to it. */
    public void add(T item) {
        if (size == items.length) {
            items = Arrays.copyOf(items, 2 * size);
        }
        int place = size++;
        while (place > 0 && order.compare(get(place - 1), item) > 0) {
            items[place] = items[place - 1];
            place--;
        }
        items[place] = item;
    }

    @SuppressWarnings("unchecked")
    public T get(int index) {
        if (index < 0 || index >= size) {
            throw new IndexOutOfBoundsException("There is no item " + index);
        }
        return (T) items[index];
    }

    /** Returns how many items it has removed. */
    public int removeIf(Predicate<? super T> isUnwanted) {
        int kept = 0;
        for (int index = 0; index < size; index++) {
            if (!isUnwanted.test(get(index))) {
                items[kept++] = items[index];
            }
        }
        int removed = size - kept;
        Arrays.fill(items, kept, size, null);
        size = kept;
        return removed;
    }

    @Override
    public Iterator<T> iterator() {
        return new Iterator<>() {
            private int next;

            @Override
            public boolean hasNext() {
                return next < size;
            }

            @Override
            public T next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return get(next++);
            }
        };
    }
}
