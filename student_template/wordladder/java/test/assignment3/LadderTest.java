package assignment3;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;

/** A few JUnit 4 tests to start from. Add your own: they are not graded, and it does no harm to hand them in. */
public class LadderTest {
    private final PrintStream screen = System.out;
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

    @Before
    public void start() {
        Main.initialize();
        System.setOut(new PrintStream(printed, true));
    }

    @After
    public void giveTheScreenBack() {
        System.setOut(screen);
    }

    @Test
    public void parseReadsTwoWords() {
        assertEquals(List.of("smart", "money"), Main.parse(new Scanner("smart money\n")));
    }

    @Test(timeout = 30_000)
    public void breadthFirstSearchFindsALadder() {
        assertIsLadder("smart", "money", Main.getWordLadderBFS("smart", "money"));
    }

    @Test(timeout = 30_000)
    public void depthFirstSearchFindsALadder() {
        assertIsLadder("stone", "stork", Main.getWordLadderDFS("stone", "stork"));
    }

    @Test
    public void printLadderCountsTheRungs() {
        Main.printLadder(new ArrayList<>(List.of("stone", "store", "stork")));
        String firstLine = printed.toString().split("\\R")[0];
        assertEquals("a 1-rung word ladder exists between stone and stork.", firstLine);
    }

    private static void assertIsLadder(String start, String end, List<String> ladder) {
        assertEquals("The first word", start, ladder.get(0));
        assertEquals("The last word", end, ladder.get(ladder.size() - 1));
        for (int index = 1; index < ladder.size(); index++) {
            String above = ladder.get(index - 1);
            String below = ladder.get(index);
            assertTrue(above + " and " + below + " must differ in one letter", differences(above, below) == 1);
        }
    }

    private static int differences(String one, String other) {
        int count = 0;
        for (int index = 0; index < one.length(); index++) {
            if (one.charAt(index) != other.charAt(index)) {
                count++;
            }
        }
        return count;
    }
}
