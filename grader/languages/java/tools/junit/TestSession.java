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

/** An instance that lists a suite's tests, or runs one of them, on a fresh copy of its classes and of the code's. */
final class TestSession extends Session {
    static volatile TestSession current;
    private static final Map<Object, JUnitAdapter> ADAPTERS = new HashMap<>();
    /** The request's secret, which each reply repeats, so that code which reopens the channel cannot forge one. */
    private Object token;

    TestSession(CaseLoader loader, Channel channel, CallInput input, List<?> frameworks) {
        super(loader, channel, input);
        current = this;
        UncompiledError.first = null;
        Exits.setSecurityManager(null);
        loader.setDefaultAssertionStatus(true);
        for (Object name : frameworks) {
            if (!ADAPTERS.containsKey(name)) {
                ADAPTERS.put(name, loadAdapter(name));
                Thread.currentThread().setContextClassLoader(ClassLoader.getSystemClassLoader());
                ADAPTERS.get(name).warmUp();
                Thread.currentThread().setContextClassLoader(loader);
            }
        }
    }

    /** Loads the adapter for a major version of JUnit. */
    private static JUnitAdapter loadAdapter(Object name) {
        try {
            return (JUnitAdapter) Class.forName("rungrader.JUnit" + name).getDeclaredConstructor().newInstance();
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
            JUnitAdapter framework = ADAPTERS.get(request.get("framework"));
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
            reply = FailureReplies.describe(error, loader);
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
        ADAPTERS.get(batch.get("framework")).run(root, tests, "", test -> announce(test.isEmpty() ? tests.get(0) : test));
        announce("");
    }

    /** Tells the grader which earlier test runs from now on, if any, and waits until it has restarted the clock. */
    private void announce(String earlierTest) {
        UncompiledError.first = null;
        Deadline.beginTest();
        try {
            channel.sendAndWait(Json.object("token", token, "earlier_test", earlierTest));
        } catch (IOException gone) {
            Runtime.getRuntime().halt(0);
        }
    }

    /** Returns the reply for a run. Reaching code that did not compile fails it, even if the test caught that. */
    private Map<String, Object> report(JUnitAdapter.Run run) throws ReflectiveOperationException {
        Throwable failure = UncompiledError.first == null ? run.failure : UncompiledError.first;
        Map<String, Object> reply = failure == null ? Json.object("status", run.status()) : FailureReplies.describe(failure, loader);
        reply.put("tests", describe(run.variants));
        return reply;
    }

    /** Reports that the test has passed its own time-out, and ends the JVM, as nothing else stops a thread. */
    void timeOut(double seconds, StackTraceElement[] trace, Supplier<String> message) {
        Map<String, Object> reply = Json.object("status", "failed", "token", token, "time_out", seconds);
        reply.put("places", FailureReplies.places(trace, loader));
        reply.put("raised", ErrorReplies.raised(List.of("time-out"), "", trace, loader));
        try {
            reply.put("message", FailureReplies.clipped(message.get()));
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

    /** Returns a snapshot of the state that a test may change and that a new class loader does not reset. */
    private static List<Object> sharedState() {
        List<Object> locales = List.of(Locale.getDefault(), Locale.getDefault(Locale.Category.FORMAT));
        return List.of(TimeZone.getDefault(), locales, new HashMap<>(System.getProperties()), Thread.activeCount());
    }

    /** Returns the JSON rows for tests, which discovery.py parses. */
    private static List<Object> describe(List<JUnitAdapter.Test> tests) throws ReflectiveOperationException {
        List<Object> rows = new ArrayList<>();
        for (JUnitAdapter.Test test : tests) {
            Class<?> home = test.method == null ? test.type : test.method.getDeclaringClass();
            Map<String, Object> row = Json.object("selector", test.selector, "class", test.type.getName(), "name", test.name);
            row.putAll(Json.object("home", home.getName(), "title", test.title, "makes_variants", test.makesVariants));
            row.putAll(Json.object("variant_title", test.variantTitle, "grading", grading(test.method)));
            rows.add(row);
        }
        return rows;
    }

    /** Returns the members of a method's `@GradedTest`, of which several libraries have a version. */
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
