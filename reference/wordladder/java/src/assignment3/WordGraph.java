// Word ladders, the reference solution. Name: the course staff. EID: ref000.
package assignment3;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Which words are one letter apart. Such words share a pattern: "stone" and "store" are both under "sto_e". */
class WordGraph {
    private final Map<String, List<String>> wordsByPattern = new HashMap<>();
    private final Map<String, List<String>> knownNeighbours = new HashMap<>();

    WordGraph(Set<String> dictionary) {
        for (String entry : dictionary) {
            String word = entry.toLowerCase(Locale.ROOT);
            for (String pattern : patterns(word)) {
                wordsByPattern.computeIfAbsent(pattern, key -> new ArrayList<>()).add(word);
            }
        }
    }

    List<String> neighbours(String word) {
        return knownNeighbours.computeIfAbsent(word, this::findNeighbours);
    }

    static boolean areOneApart(String one, String other) {
        return !Collections.disjoint(patterns(one), patterns(other));
    }

    private List<String> findNeighbours(String word) {
        List<String> found = new ArrayList<>();
        for (String pattern : patterns(word)) {
            found.addAll(wordsByPattern.getOrDefault(pattern, List.of()));
        }
        found.removeIf(word::equals);
        return found;
    }

    private static List<String> patterns(String word) {
        List<String> patterns = new ArrayList<>();
        for (int index = 0; index < word.length(); index++) {
            patterns.add(word.substring(0, index) + "_" + word.substring(index + 1));
        }
        return patterns;
    }
}
