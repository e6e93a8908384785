import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BasicsTest {
    @Test
    @DisplayName("The comparator decides the order")
    void usesTheComparator() {
        SortedList<String> words = new SortedList<>(Comparator.comparing(String::length));
        words.add("three");
        words.add("a");
        words.add("to");
        assertEquals(List.of("a", "to", "three"), Lists.items(words));
    }

    @Nested
    class WithThreeNumbers {
        SortedList<Integer> numbers;

        @BeforeEach
        void fill() {
            numbers = Lists.of(30, 10, 20);
        }

        @Test
        void hasTheirCount() {
            assertEquals(3, numbers.size());
        }

        @ParameterizedTest(name = "get({0}) is {1}")
        @CsvSource({"0, 10", "2, 30"})
        void getsByPosition(int index, int expected) {
            assertEquals(expected, (int) numbers.get(index));
        }

        @Test
        void refusesAPositionPastTheEnd() {
            assertThrows(IndexOutOfBoundsException.class, () -> numbers.get(3));
        }

        @Test
        void removesWhatMatches() {
            assertEquals(1, numbers.removeIf(number -> number == 20));
            assertEquals(List.of(10, 30), Lists.items(numbers));
        }
    }
}
