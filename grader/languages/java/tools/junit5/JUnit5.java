// Lists and runs the tests of JUnit 5, and of its successors.
package rungrader;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

final class JUnit5 implements Framework {
    private static final Pattern VARIANT = Pattern.compile(":#(\\d+)]");
    private final Launcher launcher = LauncherFactory.create(LauncherConfig.builder()
            .enableTestEngineAutoRegistration(false)
            .enableTestExecutionListenerAutoRegistration(false)
            .addTestEngines(new JupiterTestEngine())
            .build());

    @Override
    public List<Test> list(Class<?> root) {
        TestPlan plan = launcher.discover(request(DiscoverySelectors.selectClass(root)));
        List<Test> tests = new ArrayList<>();
        plan.getRoots().forEach(engine -> addTests(plan, engine, tests));
        return tests;
    }

    private static void addTests(TestPlan plan, TestIdentifier node, List<Test> tests) {
        if (node.getSource().orElse(null) instanceof MethodSource) {
            MethodSource source = (MethodSource) node.getSource().get();
            String title = node.getDisplayName().startsWith(source.getMethodName() + "(") ? "" : node.getDisplayName();
            Test test = new Test(node.getUniqueId(), source.getJavaClass(), source.getMethodName(), source.getJavaMethod(), title);
            test.makesVariants = !node.isTest();
            tests.add(test);
        }
        plan.getChildren(node).forEach(child -> addTests(plan, child, tests));
    }

    @Override
    public Run run(Class<?> root, String selector) {
        Run run = new Run();
        launcher.execute(request(DiscoverySelectors.selectUniqueId(selector)), new TestExecutionListener() {
            @Override
            public void dynamicTestRegistered(TestIdentifier node) {
                if (node.isTest()) {
                    run.variants.add(new Test(node.getUniqueId(), root, numbers(node), null, node.getDisplayName()));
                }
            }

            @Override
            public void executionSkipped(TestIdentifier node, String reason) {
                run.skipped = true;
            }

            @Override
            public void executionFinished(TestIdentifier node, TestExecutionResult result) {
                if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                    run.fail(result.getThrowable().orElseGet(AssertionError::new));
                }
                run.skipped |= result.getStatus() == TestExecutionResult.Status.ABORTED;
                run.passed |= result.getStatus() == TestExecutionResult.Status.SUCCESSFUL && node.isTest();
            }
        });
        return run;
    }

    /** Like `[3]` for the third variant. */
    private static String numbers(TestIdentifier variant) {
        StringBuilder text = new StringBuilder();
        for (Matcher number = VARIANT.matcher(variant.getUniqueId()); number.find(); ) {
            text.append('[').append(number.group(1)).append(']');
        }
        return text.toString();
    }

    /** `JupiterTimeouts` keeps the time-outs instead. */
    private static LauncherDiscoveryRequest request(DiscoverySelector selector) {
        return LauncherDiscoveryRequestBuilder.request()
                .selectors(selector)
                .configurationParameter("junit.jupiter.execution.timeout.mode", "disabled")
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                .build();
    }

    @Override
    public void rehearse() {
        run(Rehearsal.class, "[engine:junit-jupiter]/[class:" + Rehearsal.class.getName() + "]/[method:test()]");
    }

    static final class Rehearsal {
        @org.junit.jupiter.api.Test
        void test() {
            org.junit.jupiter.api.Assertions.assertEquals(1, 1);
        }
    }
}
