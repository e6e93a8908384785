package rungrader;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.commons.JUnitException;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Lists and runs the tests of JUnit 5, and of its successors. */
final class JUnit5 implements JUnitAdapter {
    private static final Pattern VARIANT = Pattern.compile(":#(\\d+)]");
    private static final String DYNAMIC_TEST = "dynamic-test";
    private static final String DYNAMIC_CONTAINER = "dynamic-container";
    private final Launcher launcher = LauncherFactory.create(LauncherConfig.builder()
            .enableTestEngineAutoRegistration(false)
            .enableTestExecutionListenerAutoRegistration(false)
            .addTestEngines(new JupiterTestEngine())
            .build());

    @Override
    public List<Object> list(Class<?> root) {
        TestPlan plan = launcher.discover(request(List.of(DiscoverySelectors.selectClass(root))));
        return describeLeaves(plan, node -> true);
    }

    /** Returns the tests of the plan, and the nodes whose tests are only made when they run. */
    private static List<Object> describeLeaves(TestPlan plan, Predicate<TestIdentifier> isWanted) {
        return plan.getRoots().stream()
                .flatMap(engine -> leaves(plan, engine))
                .filter(isWanted)
                .map(leaf -> describe(plan, leaf))
                .filter(Objects::nonNull)
                .collect(Collectors.toList());
    }

    private static Stream<TestIdentifier> leaves(TestPlan plan, TestIdentifier node) {
        Set<TestIdentifier> children = plan.getChildren(node);
        return children.isEmpty() ? Stream.of(node) : children.stream().flatMap(child -> leaves(plan, child));
    }

    /** Returns the JSON row for a leaf of the plan, or null if it cannot have tests, such as an empty container. */
    private static Object describe(TestPlan plan, TestIdentifier leaf) {
        List<TestIdentifier> path = new ArrayList<>();
        for (TestIdentifier node = leaf; node != null; node = plan.getParent(node).orElse(null)) {
            path.add(0, node);
        }
        TestIdentifier method =
                path.stream().filter(node -> source(node) instanceof MethodSource).findFirst().orElse(null);
        Map<String, Object> test;
        if (method == leaf || method != null && leaf.isTest()) {
            MethodSource source = (MethodSource) source(method);
            String name = source.getMethodName();
            String title = method.getDisplayName().startsWith(name + "(") ? "" : method.getDisplayName();
            test = JUnitAdapter.row(
                    leaf.getUniqueId(), source.getJavaClass(), name + numbers(leaf), source.getJavaMethod(), title);
        } else if (kind(leaf).endsWith("class-template")) {
            Class<?> type = ((ClassSource) source(leaf)).getJavaClass();
            test = JUnitAdapter.row(leaf.getUniqueId(), type, type.getSimpleName() + numbers(leaf), null, "");
        } else {
            return null;
        }
        test.put("makes_variants", !leaf.isTest());
        test.put("variant_title", path.stream()
                .filter(node -> kind(node).endsWith("-invocation") || kind(node).equals(DYNAMIC_TEST))
                .map(TestIdentifier::getDisplayName)
                .collect(Collectors.joining(" ")));
        return test;
    }

    private static TestSource source(TestIdentifier node) {
        return node.getSource().orElse(null);
    }

    /** Returns JUnit's word for what a node is, like `method` or `dynamic-test`. */
    private static String kind(TestIdentifier node) {
        return UniqueId.parse(node.getUniqueId()).getLastSegment().getType();
    }

    /** Returns a variant's suffix, like `[3]` for the third. */
    private static String numbers(TestIdentifier variant) {
        StringBuilder text = new StringBuilder();
        for (Matcher number = VARIANT.matcher(variant.getUniqueId()); number.find(); ) {
            text.append('[').append(number.group(1)).append(']');
        }
        return text.toString();
    }

    @Override
    public Run run(Class<?> root, List<String> earlier, String selector, Consumer<String> announce) {
        List<String> selectors = new ArrayList<>(earlier);
        if (!earlier.isEmpty() && !canResolve(earlier)) { // Some did not compile with this code.
            selectors.removeIf(each -> !canResolve(List.of(each)));
        }
        if (!selector.isEmpty()) {
            selectors.add(selector);
        }
        Listener listener = new Listener(earlier, selector, announce);
        launcher.execute(requestOf(selectors), listener);
        return listener.run;
    }

    /** Returns whether JUnit finds a test for each of these unique ids. */
    private boolean canResolve(List<String> selectors) {
        try {
            launcher.discover(requestOf(selectors));
            return true;
        } catch (JUnitException unresolved) {
            return false;
        }
    }

    /** Records what happens to one test, to the nodes around it and to those inside it. */
    private static final class Listener implements TestExecutionListener {
        final Run run = new Run();
        private final List<String> earlier;
        private final String selector;
        private final Consumer<String> announce;
        private TestPlan plan;

        Listener(List<String> earlier, String selector, Consumer<String> announce) {
            this.earlier = earlier;
            this.selector = selector;
            this.announce = announce;
        }

        /** Returns whether one unique id is the other, or lies below it. A dynamic container counts as a test. */
        private static boolean isWithin(String inner, String outer) {
            String prefix = outer.replace(DYNAMIC_CONTAINER, DYNAMIC_TEST);
            return inner.replace(DYNAMIC_CONTAINER, DYNAMIC_TEST).startsWith(prefix);
        }

        /** Returns whether `node` is the test with this selector, lies inside it, or contains it. */
        private static boolean concerns(TestIdentifier node, String test) {
            return !test.isEmpty() && (isWithin(node.getUniqueId(), test) || isWithin(test, node.getUniqueId()));
        }

        @Override
        public void testPlanExecutionStarted(TestPlan started) {
            plan = started;
        }

        @Override
        public void executionStarted(TestIdentifier node) {
            if (!concerns(node, selector)) {
                earlier.stream().filter(test -> concerns(node, test)).findFirst().ifPresent(announce);
            }
        }

        @Override
        public void executionSkipped(TestIdentifier node, String reason) {
            if (concerns(node, selector)) {
                run.skipped = true;
                run.disabled |= isDisabled(source(node));
            }
        }

        /** Records how the wanted test or a node around it has ended, or else announces an earlier test's end. */
        @Override
        public void executionFinished(TestIdentifier node, TestExecutionResult result) {
            if (!concerns(node, selector)) {
                announce.accept("");
            } else if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                run.fail(result.getThrowable().orElseGet(AssertionError::new));
            } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                run.skipped = true;
            } else if (node.isTest()) {
                run.passed = true;
            } else if (isWithin(node.getUniqueId(), selector) && plan.getChildren(node).isEmpty()) {
                run.skipped = true; // It has made no test.
            }
        }

        @Override
        public void testPlanExecutionFinished(TestPlan finished) {
            run.variants.addAll(describeLeaves(finished, leaf -> leaf.getUniqueId().startsWith(selector + "/")));
        }
    }

    /** Returns whether it has `@Disabled`. Any other condition may depend on an earlier test. */
    private static boolean isDisabled(TestSource source) {
        if (source instanceof MethodSource) {
            return AnnotationSupport.isAnnotated(((MethodSource) source).getJavaMethod(), Disabled.class);
        }
        return source instanceof ClassSource
                && AnnotationSupport.isAnnotated(((ClassSource) source).getJavaClass(), Disabled.class);
    }

    /**
     * Returns a request for these unique ids. A dynamic node is selected both as a test and as a container, as a
     * factory may make either with other code.
     */
    private static LauncherDiscoveryRequest requestOf(List<String> selectors) {
        Set<UniqueId> ids = new LinkedHashSet<>();
        for (String selector : selectors) {
            UniqueId id = UniqueId.parse(selector);
            ids.add(id);
            if (id.getLastSegment().getType().startsWith("dynamic-")) {
                ids.add(id.removeLastSegment().append(DYNAMIC_TEST, id.getLastSegment().getValue()));
                ids.add(id.removeLastSegment().append(DYNAMIC_CONTAINER, id.getLastSegment().getValue()));
            }
        }
        return request(ids.stream().map(DiscoverySelectors::selectUniqueId).collect(Collectors.toList()));
    }

    /** Returns a request that turns off parallel runs and JUnit's time-outs, which `JupiterTimeouts` replaces. */
    private static LauncherDiscoveryRequest request(List<? extends DiscoverySelector> selectors) {
        return LauncherDiscoveryRequestBuilder.request()
                .selectors(selectors)
                .configurationParameter("junit.jupiter.execution.timeout.mode", "disabled")
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                .configurationParameter("junit.platform.discovery.issue.failure.phase", "discovery")
                .build();
    }

    @Override
    public void warmUp() {
        String selector = "[engine:junit-jupiter]/[class:" + WarmUp.class.getName() + "]/[method:test()]";
        run(WarmUp.class, List.of(), selector, any -> {});
    }

    static final class WarmUp {
        @org.junit.jupiter.api.Test
        void test() {
            org.junit.jupiter.api.Assertions.assertEquals(1, 1);
        }
    }
}
