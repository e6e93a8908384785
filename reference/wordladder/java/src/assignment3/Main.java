// Word ladders, the reference solution. Name: the course staff. EID: ref000.
package assignment3;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.PrintStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Scanner;
import java.util.Set;

public class Main {
    private static final String QUIT = "/quit";
    private static WordGraph graph;

    /** Answers commands from the keyboard or, given two files, from the first into the second. */
    public static void main(String[] args) {
        if (args.length != 0 && args.length != 2) {
            System.err.println("Give two files, or none. Then type two five-letter words to get a ladder, or /quit.");
            return;
        }
        try (Scanner keyboard = args.length == 2 ? new Scanner(new File(args[0])) : new Scanner(System.in)) {
            if (args.length == 2) {
                System.setOut(new PrintStream(args[1]));
            }
            initialize();
            for (List<String> words = parse(keyboard); !words.isEmpty(); words = parse(keyboard)) {
                printLadder(getWordLadderBFS(words.get(0), words.get(1)));
            }
        } catch (FileNotFoundException missing) {
            System.err.println("Cannot open " + missing.getMessage());
        }
    }

    /** Indexes the dictionary. Searches only read the index, so none depends on an earlier one. */
    public static void initialize() {
        graph = new WordGraph(makeDictionary());
    }

    /** The start and end words of the next command, or an empty list for /quit or the end of the input. */
    public static ArrayList<String> parse(Scanner keyboard) {
        ArrayList<String> words = new ArrayList<>();
        while (words.size() < 2) {
            String word = keyboard.hasNext() ? keyboard.next().toLowerCase(Locale.ROOT) : QUIT;
            if (word.equals(QUIT)) {
                return new ArrayList<>();
            }
            words.add(word);
        }
        return words;
    }

    /** A shortest ladder, or [start, end] if there is none. Words are visited in the order of their distance. */
    public static ArrayList<String> getWordLadderBFS(String start, String end) {
        Map<String, String> cameFrom = new HashMap<>(Map.of(start, start));
        Queue<String> queue = new ArrayDeque<>(List.of(start));
        while (!queue.isEmpty() && !cameFrom.containsKey(end)) {
            String word = queue.remove();
            for (String other : graph.neighbours(word)) {
                if (cameFrom.putIfAbsent(other, word) == null) {
                    queue.add(other);
                }
            }
        }
        if (!cameFrom.containsKey(end)) {
            return new ArrayList<>(List.of(start, end));
        }
        ArrayList<String> ladder = new ArrayList<>();
        for (String word = end; !word.equals(start); word = cameFrom.get(word)) {
            ladder.add(word);
        }
        ladder.add(start);
        Collections.reverse(ladder);
        return ladder;
    }

    /**
     * A ladder, or [start, end] if there is none.
     *
     * <p>Left alone, a depth-first search wanders through thousands of words. This one may go only one step deep, then
     * two, and so on. The first ladder that it finds is therefore short, and the recursion is no deeper than that
     * ladder is long. When going deeper reaches no new word, there is no ladder.
     */
    public static ArrayList<String> getWordLadderDFS(String start, String end) {
        Map<String, Integer> depths = new HashMap<>(Map.of(start, 0));
        ArrayList<String> path = new ArrayList<>(List.of(start));
        for (int limit = 1, known = 0; depths.size() > known; limit++) {
            known = depths.size();
            if (descend(path, end, limit, depths, new HashSet<>())) {
                return path;
            }
        }
        return new ArrayList<>(List.of(start, end));
    }

    /**
     * Extends the path to the end within `limit` steps in all, or leaves it as it was and returns false. `depths` has
     * the fewest steps in which each word has been reached. Arriving by a longer way cannot help.
     */
    private static boolean descend(List<String> path, String end, int limit, Map<String, Integer> depths, Set<String> visited) {
        int steps = path.size();
        String last = path.get(steps - 1);
        if (last.equals(end) || steps > limit) {
            return last.equals(end);
        }
        for (String word : graph.neighbours(last)) {
            depths.putIfAbsent(word, steps);
            if (depths.get(word) == steps && visited.add(word)) {
                path.add(word);
                if (descend(path, end, limit, depths, visited)) {
                    return true;
                }
                path.remove(steps);
            }
        }
        return false;
    }

    /** Prints a search's result. */
    public static void printLadder(ArrayList<String> ladder) {
        String start = ladder.get(0);
        String end = ladder.get(ladder.size() - 1);
        if (ladder.size() == 2 && !WordGraph.areOneApart(start, end)) {
            System.out.println("no word ladder can be found between " + start + " and " + end + ".");
            return;
        }
        int rungs = Math.max(ladder.size() - 2, 0);
        System.out.println("a " + rungs + "-rung word ladder exists between " + start + " and " + end + ".");
        for (String word : ladder) {
            System.out.println(word);
        }
    }

    /** The words of five_letter_words.txt, in upper case. */
    public static Set<String> makeDictionary() {
        File file = new File("five_letter_words.txt");
        if (!file.exists()) {
            file = new File(System.getenv("GRADER_DATA"), file.getName()); // `grader play` has its own copy.
        }
        Set<String> words = new HashSet<>();
        try (Scanner reader = new Scanner(file, "UTF-8")) {
            while (reader.hasNext()) {
                words.add(reader.next().toUpperCase(Locale.ROOT));
            }
        } catch (FileNotFoundException missing) {
            System.err.println("Cannot read the dictionary " + missing.getMessage());
            System.exit(1);
        }
        return words;
    }
}
