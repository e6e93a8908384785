// An instance that lists a suite's tests, or runs one of them, on a fresh copy of its classes and of the code's.
package rungrader;

import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.function.Supplier;

final class TestSession extends Session {
    static volatile TestSession current;
    private static final Map<Object, Framework> FRAMEWORKS = new HashMap<>();
    /** Each reply has the request's. The code can open the channel again by its path, but cannot know this. */
    private Object token;

    TestSession(Loader loader, Channel channel, Keyboard keyboard, List<?> frameworks) {
        super(loader, channel, keyboard);
        current = this;
        Uncompiled.first = null;
        Exits.setSecurityManager(null);
        loader.setDefaultAssertionStatus(true);
        for (Object name : frameworks) {
            if (!FRAMEWORKS.containsKey(name)) {
                FRAMEWORKS.put(name, open(name));
                Thread.currentThread().setContextClassLoader(ClassLoader.getSystemClassLoader());
                FRAMEWORKS.get(name).rehearse();
                Thread.currentThread().setContextClassLoader(loader);
            }
        }
    }

    private static Framework open(Object name) {
        try {
            return (Framework) Class.forName("rungrader.JUnit" + name).getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException("JUnit " + name + " does not start.", error);
        }
    }

    @Override
    Map<String, Object> perform(Map<String, Object> request) {
        token = request.get("token");
        Repeatable.reset(request.get("selector").hashCode());
        Deadline.beginTest();
        Audit.begin(loader, (List<?>) request.get("stateful"));
        List<Object> before = sharedState();
        Map<String, Object> reply;
        try {
            Framework framework = FRAMEWORKS.get(request.get("framework"));
            Class<?> root = loader.loadClass((String) request.get("class"));
            if (request.get("op").equals("list")) {
                reply = Json.object("status", "passed", "tests", describe(framework.list(root)));
            } else {
                for (Object batch : (List<?>) request.get("earlier_classes")) {
                    runEarlier((Map<?, ?>) batch);
                }
                reply = report(framework.run(root, earlier(request), (String) request.get("selector"), this::announce));
            }
        } catch (ClassNotFoundException removed) {
            reply = Json.object("status", "absent");
        } catch (Throwable error) {
            reply = Failures.describe(error, loader);
        }
        Thread.interrupted();
        reply.putAll(Audit.report());
        reply.put("token", token);
        reply.put("is_clean", before.equals(sharedState()));
        return reply;
    }

    @SuppressWarnings("unchecked")
    private static List<String> earlier(Map<?, ?> request) {
        return (List<String>) request.get("earlier");
    }

    /** Runs the earlier tests of another class. Its fixtures count as part of the first. */
    private void runEarlier(Map<?, ?> batch) throws ClassNotFoundException {
        List<String> tests = earlier(batch);
        announce(tests.get(0));
        Class<?> root = loader.loadClass((String) batch.get("class"));
        FRAMEWORKS.get(batch.get("framework")).run(root, tests, "", test -> announce(test.isEmpty() ? tests.get(0) : test));
        announce("");
    }

    /** Tells the grader which earlier test runs from now on, if any, and waits until it has restarted the clock. */
    private void announce(String earlierTest) {
        Uncompiled.first = null;
        Deadline.beginTest();
        try {
            channel.sendAndWait(Json.object("token", token, "earlier_test", earlierTest));
        } catch (IOException gone) {
            Runtime.getRuntime().halt(0);
        }
    }

    private Map<String, Object> report(Framework.Run run) throws ReflectiveOperationException {
        Throwable failure = Uncompiled.first == null ? run.failure : Uncompiled.first;
        Map<String, Object> reply = failure == null
                ? Json.object("status", run.passed ? "passed" : run.disabled ? "disabled" : run.skipped ? "skipped" : "absent")
                : Failures.describe(failure, loader);
        reply.put("tests", describe(run.variants));
        return reply;
    }

    /** Ends the JVM, as nothing else stops a thread. */
    void timeOut(double seconds, StackTraceElement[] trace, Supplier<String> message) {
        Map<String, Object> reply = Json.object("status", "failed", "token", token, "time_out", seconds);
        reply.put("places", Failures.places(trace, loader));
        reply.put("raised", Errors.raised(List.of("time-out"), "", trace, loader));
        try {
            reply.put("message", Failures.clipped(message.get()));
        } catch (Throwable inTheSupplier) {
            reply.put("message", "");
        }
        try {
            channel.send(reply);
        } catch (IOException gone) {
            return;
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    /** What a test may change that a new class loader does not renew. */
    private static List<Object> sharedState() {
        List<Object> locales = List.of(Locale.getDefault(), Locale.getDefault(Locale.Category.FORMAT));
        return List.of(TimeZone.getDefault(), locales, new HashMap<>(System.getProperties()), Thread.activeCount());
    }

    private static List<Object> describe(List<Framework.Test> tests) throws ReflectiveOperationException {
        List<Object> rows = new ArrayList<>();
        for (Framework.Test test : tests) {
            Class<?> home = test.method == null ? test.type : test.method.getDeclaringClass();
            Map<String, Object> row = Json.object("selector", test.selector, "class", test.type.getName(), "name", test.name);
            row.putAll(Json.object("home", home.getName(), "title", test.title, "makes_variants", test.makesVariants));
            row.putAll(Json.object("variant_title", test.variantTitle, "grading", grading(test.method)));
            rows.add(row);
        }
        return rows;
    }

    /** The members of its `@GradedTest`, of which several libraries have a version. */
    private static Map<String, Object> grading(Method method) throws ReflectiveOperationException {
        Map<String, Object> members = new HashMap<>();
        for (Annotation annotation : method == null ? new Annotation[0] : method.getAnnotations()) {
            if (annotation.annotationType().getSimpleName().equals("GradedTest")) {
                for (Method member : annotation.annotationType().getDeclaredMethods()) {
                    member.setAccessible(true);
                    Object value = member.invoke(annotation);
                    if (!(value instanceof String && value.equals(member.getDefaultValue()))) {
                        members.put(member.getName(), value.toString());
                    }
                }
            }
        }
        return members;
    }
}
