import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class SortedListTest {
    private final SortedList<String> words = new SortedList<>(String.CASE_INSENSITIVE_ORDER);

    @Test
    void anEqualItemGoesLast() {
        words.add("a");
        words.add("A");
        assertEquals("a", words.get(0));
    }

    @Test
    void removesTwoInARow() {
        words.add("a");
        words.add("b");
        assertEquals(2, words.removeIf(word -> true));
    }
}
