// Lists and runs the tests of JUnit 4, and through it those of JUnit 3.
package rungrader;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.internal.runners.ErrorReportingRunner;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.Result;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

final class JUnit4 implements Framework {
    @Override
    public List<Test> list(Class<?> root) {
        List<Test> tests = new ArrayList<>();
        if (hasTests(root)) {
            leaves(Request.aClass(root).getRunner()).forEach((selector, leaf) -> tests.add(describe(selector, leaf, root)));
        }
        return tests;
    }

    @Override
    public Run run(Class<?> root, String selector) {
        Run run = new Run();
        Runner runner = Request.aClass(root).getRunner();
        Request request = Request.runner(runner);
        if (!(runner instanceof ErrorReportingRunner)) {
            Description leaf = leaves(runner).get(selector);
            if (leaf == null) {
                return run;
            }
            request = request.filterWith(Filter.matchMethodDescription(leaf));
        }
        JUnitCore core = new JUnitCore();
        core.addListener(new RunListener() {
            @Override
            public void testAssumptionFailure(Failure failure) {
                run.skipped = true;
            }
        });
        Result result = core.run(request);
        result.getFailures().forEach(failure -> run.fail(failure.getException()));
        run.skipped |= result.getIgnoreCount() > 0;
        run.passed = result.getRunCount() > 0 && !run.skipped;
        return run;
    }

    @Override
    public void rehearse() {
        run(Rehearsal.class, list(Rehearsal.class).get(0).selector);
    }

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

    /** By selector. A variant's name may show the code's own objects, so the variants of a method go by their order. */
    private static Map<String, Description> leaves(Runner runner) {
        Map<String, Description> leaves = new LinkedHashMap<>();
        addLeaves(runner.getDescription(), leaves, new HashMap<>());
        return leaves;
    }

    private static void addLeaves(Description node, Map<String, Description> leaves, Map<String, Integer> counts) {
        node.getChildren().forEach(child -> addLeaves(child, leaves, counts));
        if (node.isTest() && node.getMethodName() != null) {
            String method = node.getClassName() + "#" + methodName(node);
            leaves.put(method + "#" + counts.merge(method, 1, Integer::sum), node);
        }
    }

    private static String methodName(Description leaf) {
        return leaf.getMethodName().split("[\\[( ]", 2)[0];
    }

    private static Test describe(String selector, Description leaf, Class<?> root) {
        Class<?> type;
        try {
            type = root.getClassLoader().loadClass(leaf.getClassName());
        } catch (ClassNotFoundException madeUp) { // A runner may name its tests as it likes.
            type = root;
        }
        String name = methodName(leaf);
        Method method = null;
        for (Method each : type.getMethods()) {
            method = each.getName().equals(name) && (method == null || each.getParameterCount() == 0) ? each : method;
        }
        if (name.equals(leaf.getMethodName())) {
            return new Test(selector, type, name, method, "");
        }
        String variant = name + "[" + selector.substring(selector.lastIndexOf('#') + 1) + "]";
        return new Test(selector, type, variant, method, leaf.getMethodName().matches(".*\\[\\d+]") ? "" : leaf.getMethodName());
    }

    public static final class Rehearsal {
        @org.junit.Test
        public void test() {
            org.junit.Assert.assertEquals(1, 1);
        }
    }
}
