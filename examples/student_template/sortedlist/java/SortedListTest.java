import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class SortedListTest {
    @Test
    void startsEmpty() {
        SortedList<String> words = new SortedList<>(String.CASE_INSENSITIVE_ORDER);
        assertEquals(0, words.size());
    }
}
