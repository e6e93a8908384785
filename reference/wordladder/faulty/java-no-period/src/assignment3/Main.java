// A made-up submission. Pat Sample, ps1234
// The fault: printLadder leaves out the period.
package assignment3;

import java.io.*;
import java.util.*;

public class Main {
    static Set<String> words;

    public static void main(String[] args) {
        Scanner kb = new Scanner(System.in);
        initialize();
        while (true) {
            System.out.print("Deux mots, s’il vous plaît: ");
            List<String> pair = parse(kb);
            if (pair.isEmpty()) break;
            printLadder(getWordLadderDFS(pair.get(0), pair.get(1)));
        }
    }

    public static void initialize() {
        words = makeDictionary();
    }

    public static List<String> parse(Scanner kb) {
        String first = kb.next();
        if (first.equalsIgnoreCase("/quit")) return new LinkedList<>();
        return Arrays.asList(first, kb.next());
    }

    static List<String> nextTo(String word) {
        List<String> found = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            char[] letters = word.toCharArray();
            for (letters[i] = 'A'; letters[i] <= 'Z'; letters[i]++) {
                if (letters[i] != word.charAt(i) && words.contains(new String(letters))) found.add(new String(letters));
            }
        }
        return found;
    }

    static ArrayList<String> lower(List<String> path) {
        ArrayList<String> result = new ArrayList<>();
        for (String word : path) result.add(word.toLowerCase());
        return result;
    }

    public static ArrayList getWordLadderDFS(String first, String last) {
        LinkedList<String> path = new LinkedList<>(List.of(first.toUpperCase()));
        if (!new Digger(last.toUpperCase()).dig(path)) return lower(List.of(first, last));
        return lower(path);
    }

    public static ArrayList<String> getWordLadderBFS(String first, String last) {
        Map<String, String> parent = new HashMap<>();
        String start = first.toUpperCase();
        parent.put(start, null);
        for (LinkedList<String> queue = new LinkedList<>(List.of(start)); !queue.isEmpty(); ) {
            String word = queue.removeFirst();
            if (word.equals(last.toUpperCase())) {
                LinkedList<String> route = new LinkedList<>();
                for (; word != null; word = parent.get(word)) route.addFirst(word);
                return lower(route);
            }
            for (String other : nextTo(word)) {
                if (!parent.containsKey(other)) {
                    parent.put(other, word);
                    queue.add(other);
                }
            }
        }
        return lower(Arrays.asList(first, last));
    }

    public static void printLadder(ArrayList ladder) {
        String ends = ladder.get(0) + " and " + ladder.get(ladder.size() - 1);
        if (ladder.size() == 2) {
            System.out.println("no word ladder can be found between " + ends);
            return;
        }
        System.out.println("a " + (ladder.size() - 2) + "-rung word ladder exists between " + ends);
        for (Object word : ladder) System.out.println(word);
    }

    public static Set<String> makeDictionary() {
        Set<String> all = new HashSet<>();
        try {
            for (Scanner file = new Scanner(new File("five_letter_words.txt")); file.hasNext(); ) all.add(file.next().toUpperCase());
        } catch (FileNotFoundException e) {
            System.exit(1);
        }
        return all;
    }
}

class Digger {
    final Set<String> seen = new HashSet<>();
    final String goal;

    Digger(String goal) {
        this.goal = goal;
    }

    boolean dig(LinkedList<String> path) {
        seen.add(path.getLast());
        if (path.getLast().equals(goal)) return true;
        for (String word : Main.nextTo(path.getLast())) {
            if (seen.contains(word)) continue;
            path.add(word);
            if (dig(path)) return true;
            path.removeLast();
        }
        return false;
    }
}
