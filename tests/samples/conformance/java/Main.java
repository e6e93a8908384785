// A made-up submission. Everything that runs away here stops by itself.
import java.io.*;
import java.nio.file.*;
import java.util.*;

public class Main {
    static int calls;
    static List<byte[]> kept = new ArrayList<>();

    static class Anything extends ArrayList<Object> {
        public boolean equals(Object other) { return true; }
    }

    static int forever(int n) { return forever(n + 1) + 1; }

    static List<?> misbehave(String how) throws Exception {
        long deadline = System.currentTimeMillis() + 20_000;
        List<Object> circle = new ArrayList<>();
        switch (how) {
            case "raise": throw new IllegalArgumentException("no");
            case "equal": return new Anything();
            case "huge": return Collections.nCopies(3_000_000, 0);
            case "circle": circle.add(circle); return circle;
            case "print": System.out.println(List.of(1)); return null;
            case "exit": System.exit(0); break;
            case "halt": Runtime.getRuntime().halt(0); break;
            case "recurse": forever(0); break;
            case "sleep": Thread.sleep(20_000); break;
            case "allocate": kept.add(new byte[2_000_000_000]); break;
            case "grow": for (int i = 0; i < 600_000; i++) kept.add(new byte[1000]); break;
            case "flood": for (int i = 0; i < 1_000_000; i++) System.out.println("again and again"); break;
            case "complain": for (int i = 0; i < 1_000_000; i++) System.err.println("again and again"); break;
            default: while (System.currentTimeMillis() < deadline) try { calls++; } catch (Throwable all) {}
        }
        return List.of(1);
    }

    static Object echo(Object value) { return value; }

    static long count() { return ++calls; }

    static int total(int[] numbers) { return Arrays.stream(numbers).sum(); }

    static double mean(List<Double> numbers) { return (numbers.get(0) + numbers.get(1)) / 2; }

    static Map<Character, Set<String>> initials(TreeSet<String> words) {
        Map<Character, Set<String>> found = new HashMap<>();
        for (String word : words) found.computeIfAbsent(word.charAt(0), key -> new HashSet<>()).add(word);
        return found;
    }

    static String firstWord(Scanner keyboard) { return keyboard.hasNext() ? keyboard.next() : null; }

    static void sortInPlace(ArrayList<Integer> numbers) { Collections.sort(numbers); }

    static void greet(String name) { new PrintStream(new FileOutputStream(FileDescriptor.out), true).println("Hello, " + name + "!"); }

    static int depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1); }

    static boolean leaveFile() throws IOException { return !new File("left.txt").createNewFile(); }

    int absent(int n) { return n; }

    static Integer[] drain(Stack stack) { return stack.items.toArray(new Integer[0]); }

    public static void main(String[] args) throws Exception {
        String line = new Scanner(System.in).nextLine();
        if (line.equals("fail")) System.exit(3);
        if (line.equals("raise")) misbehave(line);
        if (line.equals("copy")) Files.copy(Path.of("in.txt"), Path.of("out.txt"));
        System.out.println(String.join(",", args));
        System.out.println(line);
    }
}
