// YOUR NAMES AND EIDS
package assignment3;

import java.io.*;
import java.util.*;

public class Main {
    /** Called once, before anything else. */
    public static void initialize() {
    }

    /** The next command's two words, or an empty list for /quit. */
    public static ArrayList<String> parse(Scanner keyboard) {
        throw new UnsupportedOperationException("write parse");
    }

    /** A ladder found by recursive depth-first search, or [start, end] if there is none. */
    public static ArrayList<String> getWordLadderDFS(String start, String end) {
        throw new UnsupportedOperationException("write getWordLadderDFS");
    }

    /** A shortest ladder, found by breadth-first search, or [start, end] if there is none. */
    public static ArrayList<String> getWordLadderBFS(String start, String end) {
        throw new UnsupportedOperationException("write getWordLadderBFS");
    }

    public static void printLadder(ArrayList<String> ladder) {
        throw new UnsupportedOperationException("write printLadder");
    }

    /** Prints a ladder for each command, until /quit. */
    private static void answerCommands(Scanner keyboard) {
        throw new UnsupportedOperationException("write answerCommands");
    }

    /** The words of five_letter_words.txt in the working folder, in upper case. */
    public static Set<String> makeDictionary() {
        Set<String> words = new HashSet<>();
        try (Scanner reader = new Scanner(new File("five_letter_words.txt"), "UTF-8")) {
            while (reader.hasNext()) {
                words.add(reader.next().toUpperCase(Locale.ROOT));
            }
        } catch (FileNotFoundException missing) {
            System.err.println("Cannot read the dictionary " + missing.getMessage());
            System.exit(1);
        }
        return words;
    }

    /** Run it with `java -Xss64m`, to have the stack that the grader gives it. */
    public static void main(String[] args) throws FileNotFoundException {
        Scanner keyboard = args.length == 2 ? new Scanner(new File(args[0])) : new Scanner(System.in);
        if (args.length == 2) {
            System.setOut(new PrintStream(args[1]));
        }
        initialize();
        answerCommands(keyboard);
    }
}
