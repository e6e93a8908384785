import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class EdgesTest {
    @Test
    void equalItemsKeepTheirOrder() {
        SortedList<String> words = new SortedList<>(String.CASE_INSENSITIVE_ORDER);
        List.of("b", "A", "B", "a").forEach(words::add);
        assertEquals(List.of("A", "a", "b", "B"), Lists.items(words));
    }

    @Test
    void removesNeighbours() {
        SortedList<Integer> numbers = Lists.of(1, 2, 4, 6, 7);
        assertEquals(3, numbers.removeIf(number -> number % 2 == 0));
        assertEquals(List.of(1, 7), Lists.items(numbers));
    }

    @Test
    void anIteratorEnds() {
        Iterator<Integer> numbers = Lists.of(1).iterator();
        numbers.next();
        assertThrows(NoSuchElementException.class, numbers::next);
    }

    @Test
    @Timeout(2)
    void grows() {
        SortedList<Integer> numbers = Lists.of();
        for (int number = 0; number < 2000; number++) {
            numbers.add(number * 7 % 2000);
        }
        assertEquals(1999, (int) numbers.get(1999));
    }
}
