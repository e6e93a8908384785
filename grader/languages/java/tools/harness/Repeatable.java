package rungrader;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collector;
import java.util.stream.Collectors;

/** Deterministic versions of the parts of the JDK that differ from run to run. `CallRedirector` puts them in. */
public final class Repeatable {
    private static final long FIRST_SEED = 0x5DEECE66DL;
    private static final Random SOURCE = new Random(FIRST_SEED);

    private Repeatable() {}

    /** Restarts the seeds before a case. Each test has its own offset, so that its repetitions differ. */
    static void reset(long offset) {
        SOURCE.setSeed(FIRST_SEED + offset * 0x9E3779B97F4A7C15L);
    }

    /** Returns the next seed. Each generator gets its own, so that two dice still differ. */
    public static long seed() {
        return SOURCE.nextLong();
    }

    public static Random newRandom() {
        return new Random(seed());
    }

    /** Stands for `RandomGenerator.getDefault`. */
    public static Random getDefault() {
        return newRandom();
    }

    public static SplittableRandom newSplittableRandom() {
        return new SplittableRandom(seed());
    }

    public static double random() {
        return SOURCE.nextDouble();
    }

    public static void shuffle(List<?> list) {
        Collections.shuffle(list, SOURCE);
    }

    public static <T> Collector<T, ?, Set<T>> toUnmodifiableSet() {
        return Collectors.collectingAndThen(Collectors.<T>toList(), Sets::copyOf);
    }

    public static <T, K, V> Collector<T, ?, Map<K, V>> toUnmodifiableMap(
            Function<? super T, ? extends K> key, Function<? super T, ? extends V> value) {
        return Collectors.collectingAndThen(Collectors.<T, K, V>toMap(key, value), Maps::copyOf);
    }

    public static <T, K, V> Collector<T, ?, Map<K, V>> toUnmodifiableMap(
            Function<? super T, ? extends K> key, Function<? super T, ? extends V> value, BinaryOperator<V> merge) {
        return Collectors.collectingAndThen(Collectors.<T, K, V>toMap(key, value, merge), Maps::copyOf);
    }

    /** `Set.of` and its relatives, in the order of a `HashSet`. */
    public static final class Sets {
        private Sets() {}

        public static <E> Set<E> of(E element) {
            return Set.of(element);
        }

        @SafeVarargs
        public static <E> Set<E> of(E... elements) {
            Set.of(elements); // Throws for a null or a duplicate.
            return copyOf(Arrays.asList(elements));
        }

        public static <E> Set<E> copyOf(Collection<? extends E> elements) {
            Set<E> copy = new HashSet<>(elements);
            copy.forEach(Objects::requireNonNull);
            return Collections.unmodifiableSet(copy);
        }
    }

    /** `Map.of` and its relatives, in the order of a `HashMap`. */
    public static final class Maps {
        private Maps() {}

        @SafeVarargs
        public static <K, V> Map<K, V> ofEntries(Map.Entry<? extends K, ? extends V>... entries) {
            Map.ofEntries(entries); // Throws for a null or a duplicate.
            Map<K, V> copy = new HashMap<>();
            for (Map.Entry<? extends K, ? extends V> entry : entries) {
                copy.put(entry.getKey(), entry.getValue());
            }
            return Collections.unmodifiableMap(copy);
        }

        public static <K, V> Map<K, V> copyOf(Map<? extends K, ? extends V> map) {
            Map.copyOf(map); // Throws for a null.
            return Collections.unmodifiableMap(new HashMap<>(map));
        }

        /** Replaces `Map.of`, whose keys and values `CallRedirector` has paired. */
        @SafeVarargs
        public static <K, V> Map<K, V> of(Map.Entry<K, V>... entries) {
            return ofEntries(entries);
        }
    }
}
