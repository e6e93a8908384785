package rungrader;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Lists and runs tests with one version of JUnit. The folders `junit4` and `junit5` have the implementations. */
interface JUnitAdapter {
    /** Returns a `row` for each test of a class. */
    List<Object> list(Class<?> root);

    /**
     * Runs the `earlier` tests and then that of `selector`, unless it is empty, and returns what the last one did.
     * `announce` gets an earlier test's selector when that starts, and an empty one when it has ended.
     */
    Run run(Class<?> root, List<String> earlier, String selector, Consumer<String> announce);

    /** Runs a dummy test, so that the time to start JUnit does not count against a real one. */
    void warmUp();

    /** Returns the JSON object for a test of the class `type`, which discovery.py parses. `method` may be null. */
    static Map<String, Object> row(String selector, Class<?> type, String name, Method method, String title) {
        Class<?> home = method == null ? type : method.getDeclaringClass();
        return Json.object("selector", selector, "class", type.getName(), "name", name, "home", home.getName(),
                "title", title, "grading", grading(method), "makes_variants", false, "variant_title", "");
    }

    /** Returns the members of a method's `@GradedTest`, of which several libraries have a version. */
    private static Map<String, Object> grading(Method method) {
        Map<String, Object> members = new HashMap<>();
        for (Annotation annotation : method == null ? new Annotation[0] : method.getAnnotations()) {
            if (annotation.annotationType().getSimpleName().equals("GradedTest")) {
                for (Method member : annotation.annotationType().getDeclaredMethods()) {
                    Object value = ErrorReplies.invokeUnchecked(member, annotation);
                    if (!(value instanceof String && value.equals(member.getDefaultValue()))) {
                        members.put(member.getName(), value.toString());
                    }
                }
            }
        }
        return members;
    }

    /** What happened to one test. */
    final class Run {
        final List<Object> variants = new ArrayList<>(); // a `row` for each test that it has made
        Throwable failure; // the first
        boolean passed; // some test
        boolean skipped; // by an assumption or a condition
        boolean disabled;

        /** Returns the status of a run in which nothing failed. */
        String status() {
            if (passed) {
                return "passed";
            }
            if (disabled) {
                return "disabled";
            }
            return skipped ? "skipped" : "absent";
        }

        void fail(Throwable error) {
            failure = failure == null ? error : failure;
        }
    }
}
