package rungrader;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Lists and runs tests with one version of JUnit. The folders `junit4` and `junit5` have the implementations. */
interface JUnitAdapter {
    List<Test> list(Class<?> root);

    /**
     * Runs the `earlier` tests and then that of `selector`, unless it is empty, and returns what the last one did.
     * `announce` gets an earlier test's selector when that starts, and an empty one when it has ended.
     */
    Run run(Class<?> root, List<String> earlier, String selector, Consumer<String> announce);

    /** Runs a dummy test, so that the time to start JUnit does not count against a real one. */
    void warmUp();

    final class Test {
        final String selector;
        final Class<?> type;
        final String name;
        final Method method; // null if it is unknown
        final String title;
        /** Only running it shows its variants, each of which is a test. */
        boolean makesVariants;
        String variantTitle = "";

        Test(String selector, Class<?> type, String name, Method method, String title) {
            this.selector = selector;
            this.type = type;
            this.name = name;
            this.method = method;
            this.title = title;
        }
    }

    final class Run {
        final List<Test> variants = new ArrayList<>();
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
