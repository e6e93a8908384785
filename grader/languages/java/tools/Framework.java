// One version of JUnit. Those that are installed have a folder beside this file, which is compiled against them.
package rungrader;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

interface Framework {
    List<Test> list(Class<?> root);

    Run run(Class<?> root, String selector);

    /** Runs a made-up test, so that the time to start JUnit is not that of a real one. */
    void rehearse();

    final class Test {
        final String selector;
        final Class<?> type;
        final String name;
        final Method method; // null if it is unknown
        final String title;
        /** Only running it shows its variants, each of which is a test. */
        boolean makesVariants;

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
        boolean skipped;

        void fail(Throwable error) {
            failure = failure == null ? error : failure;
        }
    }
}
