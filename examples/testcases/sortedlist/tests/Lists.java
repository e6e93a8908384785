import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** What both suites need. */
final class Lists {
    private Lists() {}

    static SortedList<Integer> of(int... numbers) {
        SortedList<Integer> list = new SortedList<>(Comparator.<Integer>naturalOrder());
        for (int number : numbers) {
            list.add(number);
        }
        return list;
    }

    static <T> List<T> items(SortedList<T> list) {
        List<T> items = new ArrayList<>();
        for (T item : list) {
            items.add(item);
        }
        return items;
    }
}
