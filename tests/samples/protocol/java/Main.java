import java.util.*;
import java.util.function.*;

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

    public static IntUnaryOperator adder(int n) {
        return x -> x + n;
    }

    public static int apply(Function<Integer, Integer> function, int n) {
        System.out.println("before");
        return function.apply(n) + 1;
    }

    public static int elsewhere(IntUnaryOperator function, int n) throws InterruptedException {
        int[] result = new int[1];
        Thread thread = new Thread(() -> result[0] = function.applyAsInt(n));
        thread.start();
        thread.join();
        return result[0];
    }

    public static int measure(ToIntFunction<Box> function) {
        return function.applyAsInt(new Box(7));
    }

    public static String attempt(IntUnaryOperator function) {
        try {
            return String.valueOf(function.applyAsInt(0));
        } catch (IllegalArgumentException error) {
            return "caught " + error.getMessage();
        }
    }

    public static void fail(String text) {
        throw new IllegalArgumentException(text);
    }
}
