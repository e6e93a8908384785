import java.util.*;

public class Main {
    public static final int LIMIT = 12;

    public static List<Box> boxes(int count) {
        List<Box> boxes = new ArrayList<>();
        for (int size = 0; size < count; size++) boxes.add(new Box(size));
        return boxes;
    }

    public static int total(List<Box> boxes) {
        int total = 0;
        for (Box box : boxes) total += box.size;
        return total;
    }

    public static List<Integer> numbers() {
        return new ArrayList<>(Arrays.asList(1, 2));
    }

    public static void append(List<Integer> numbers, int number) {
        numbers.add(number);
    }

    public static void fail(String text) {
        throw new IllegalArgumentException(text);
    }
}
