package rungrader;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.internal.runners.ErrorReportingRunner;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Lists and runs the tests of JUnit 4, and through it those of JUnit 3. */
final class JUnit4 implements JUnitAdapter {
    @Override
    public List<Object> list(Class<?> root) {
        List<Object> tests = new ArrayList<>();
        if (hasTests(root)) {
            Runner runner = Request.aClass(root).getRunner();
            leaves(runner).forEach((selector, leaf) -> tests.add(describe(selector, leaf, root)));
        }
        return tests;
    }

    @Override
    public Run run(Class<?> root, List<String> earlier, String selector, Consumer<String> announce) {
        Runner runner = Request.aClass(root).getRunner();
        Request request = Request.runner(runner);
        Map<String, Description> leaves = Map.of();
        if (!(runner instanceof ErrorReportingRunner)) {
            leaves = leaves(runner);
            if (!selector.isEmpty() && !leaves.containsKey(selector)) {
                return new Run();
            }
            Set<Description> wanted = earlier.stream().map(leaves::get).collect(Collectors.toCollection(HashSet::new));
            wanted.add(leaves.get(selector));
            request = request.filterWith(only(wanted));
        }
        Listener listener = new Listener(leaves, selector, announce);
        JUnitCore core = new JUnitCore();
        core.addListener(listener);
        core.run(request);
        return listener.run;
    }

    /** Returns a filter that runs only the wanted tests. */
    private static Filter only(Set<Description> wanted) {
        return new Filter() {
            @Override
            public boolean shouldRun(Description node) {
                return containsAny(node, wanted);
            }

            @Override
            public String describe() {
                return "the test and those that it builds on";
            }
        };
    }

    /** Returns whether `node` is one of `leaves`, or has one below it. */
    private static boolean containsAny(Description node, Set<Description> leaves) {
        return leaves.contains(node) || node.getChildren().stream().anyMatch(child -> containsAny(child, leaves));
    }

    /** Records what happens to one test, and to the classes around it. */
    private static final class Listener extends RunListener {
        final Run run = new Run();
        /** The selectors of the tests that have not started. Variants with the same name have equal descriptions. */
        private final Map<Description, Queue<String>> pending = new HashMap<>();
        private final Set<Description> target;
        private final String selector;
        private final Consumer<String> announce;
        private boolean isInOther;

        Listener(Map<String, Description> leaves, String selector, Consumer<String> announce) {
            leaves.forEach((name, leaf) -> pending.computeIfAbsent(leaf, any -> new ArrayDeque<>()).add(name));
            target = Collections.singleton(leaves.get(selector));
            this.selector = selector;
            this.announce = announce;
        }

        /** Returns the selector of a test that starts, or the target's if the runner never described it. */
        private String next(Description leaf) {
            Queue<String> selectors = pending.get(leaf);
            return selectors == null || selectors.isEmpty() ? selector : selectors.remove();
        }

        /** Returns whether an event at `node` is about the wanted test or a class around it, not an earlier test. */
        private boolean concernsTarget(Description node) {
            return !isInOther && (node.isTest() || containsAny(node, target));
        }

        /** Notes whether the test that starts is an earlier one, and announces it if so. */
        @Override
        public void testStarted(Description leaf) {
            String started = next(leaf);
            isInOther = !started.equals(selector);
            if (isInOther) {
                announce.accept(started);
            }
        }

        @Override
        public void testFinished(Description leaf) {
            if (isInOther) {
                announce.accept("");
            } else {
                run.passed = !run.skipped;
            }
            isInOther = false;
        }

        @Override
        public void testIgnored(Description leaf) {
            run.disabled |= next(leaf).equals(selector);
        }

        @Override
        public void testAssumptionFailure(Failure failure) {
            run.skipped |= concernsTarget(failure.getDescription());
        }

        @Override
        public void testFailure(Failure failure) {
            if (concernsTarget(failure.getDescription())) {
                run.fail(failure.getException());
            }
        }
    }

    @Override
    public void warmUp() {
        run(WarmUp.class, List.of(), WarmUp.class.getName() + "#test#1", any -> {});
    }

    /** Returns whether JUnit 4 would run a class: it has a `@Test` or a runner, or is one of JUnit 3's. */
    private static boolean hasTests(Class<?> type) {
        if (Modifier.isAbstract(type.getModifiers())) {
            return false;
        }
        for (Class<?> each = type; each != null; each = each.getSuperclass()) {
            for (Method method : each.getDeclaredMethods()) {
                if (method.isAnnotationPresent(org.junit.Test.class)) {
                    return true;
                }
            }
        }
        return type.isAnnotationPresent(RunWith.class) || junit.framework.TestCase.class.isAssignableFrom(type);
    }

    /** Returns a runner's tests by selector. Variants are numbered, as their names may show the code's own objects. */
    private static Map<String, Description> leaves(Runner runner) {
        Map<String, Description> leaves = new LinkedHashMap<>();
        addLeaves(runner.getDescription(), leaves, new HashMap<>());
        return leaves;
    }

    /** Adds each test below `node` under a selector like `Class#method#1`. `counts` has the last number of each. */
    private static void addLeaves(Description node, Map<String, Description> leaves, Map<String, Integer> counts) {
        node.getChildren().forEach(child -> addLeaves(child, leaves, counts));
        if (node.isTest() && node.getMethodName() != null) {
            String method = node.getClassName() + "#" + methodName(node);
            leaves.put(method + "#" + counts.merge(method, 1, Integer::sum), node);
        }
    }

    /** Returns a test's name without the variant that a runner has put after it. */
    private static String methodName(Description leaf) {
        return leaf.getMethodName().split("[\\[( ]", 2)[0];
    }

    /** Returns the JSON row for one of the tests that the class `root` leads to. */
    private static Object describe(String selector, Description leaf, Class<?> root) {
        Class<?> type;
        try {
            type = root.getClassLoader().loadClass(leaf.getClassName());
        } catch (ClassNotFoundException madeUp) { // A runner may name its tests as it likes.
            type = root;
        }
        String name = methodName(leaf);
        Method method = null;
        for (Method each : type.getMethods()) {
            if (each.getName().equals(name) && (method == null || each.getParameterCount() == 0)) {
                method = each;
            }
        }
        if (name.equals(leaf.getMethodName())) {
            return JUnitAdapter.row(selector, type, name, method, "");
        }
        String variant = name + "[" + selector.substring(selector.lastIndexOf('#') + 1) + "]";
        String title = leaf.getMethodName().matches(".*\\[\\d+]") ? "" : leaf.getMethodName();
        return JUnitAdapter.row(selector, type, variant, method, title);
    }

    public static final class WarmUp {
        @org.junit.Test
        public void test() {
            org.junit.Assert.assertEquals(1, 1);
        }
    }
}
