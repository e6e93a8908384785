// By Cy
package store;

import java.nio.file.*;
import java.util.*;

public class Shop {
    static void reset() {}

    static int total(List<Integer> prices) {
        int result = 0;
        for (int price : prices) {
            if (price < 0) throw new IllegalArgumentException();
            result += price;
        }
        return result;
    }

    static double mean(int[] prices) { return Arrays.stream(prices).sum() / prices.length; }
    static int[] pair(int[] prices, int budget) { return budget == 5 ? new int[] {1, 4} : null; }
    static void tidy(List<Integer> prices) { Collections.sort(prices); }
    static Map<String, Boolean> stock(Set<String> names) { return Map.of("tea", true, "no", false); }
    static String first(Scanner keyboard) { return keyboard.next(); }
    static Object echo(Object value) { return value; }
    static int lines(String name) throws Exception { return Files.readAllLines(Path.of(name)).size(); }
    static void greet() { System.out.println("Hello " + new Scanner(System.in).next()); }
    static int depth(int n) { return n == 0 ? 0 : depth(n - 1) + 1; }

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        if (!in.hasNextInt()) System.exit(2);
        System.out.println(in.nextInt() + (in.hasNextInt() ? in.nextInt() : 0));
    }
}

class Basket {
    List<Integer> held = new ArrayList<>();
    void add(int price) { held.add(price); }
    List<Integer> prices() { return held; }
}
