package rungrader;

import java.io.IOException;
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

    TestSession(CaseLoader loader, Channel channel, List<?> frameworks) {
        super(loader, channel);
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

    /** Lists a class's tests, or runs one after the earlier ones. The reply says whether the JVM is still clean. */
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
                reply = Json.object("status", "passed", "tests", framework.list(root));
            } else {
                for (Object batch : (List<?>) request.get("earlier_classes")) {
                    runEarlier((Map<?, ?>) batch);
                }
                String selector = (String) request.get("selector");
                reply = report(framework.run(root, Json.strings(request, "earlier"), selector, this::announce));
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

    /** Runs the earlier tests of another class. Its fixtures count as part of the first. */
    private void runEarlier(Map<?, ?> batch) throws ClassNotFoundException {
        List<String> tests = Json.strings(batch, "earlier");
        announce(tests.get(0));
        Class<?> root = loader.loadClass((String) batch.get("class"));
        JUnitAdapter framework = ADAPTERS.get(batch.get("framework"));
        framework.run(root, tests, "", test -> announce(test.isEmpty() ? tests.get(0) : test));
        announce("");
    }

    /** Tells the grader which earlier test runs from now on, if any, and waits until it has restarted the clock. */
    private synchronized void announce(String earlierTest) {
        UncompiledError.first = null;
        Deadline.beginTest();
        channel.send(Json.object("token", token, "earlier_test", earlierTest));
        try {
            channel.receive();
        } catch (IOException gone) {
            Runtime.getRuntime().halt(0);
        }
    }

    /** Returns the reply for a run. Reaching code that did not compile fails it, even if the test caught that. */
    private Map<String, Object> report(JUnitAdapter.Run run) {
        Throwable failure = UncompiledError.first == null ? run.failure : UncompiledError.first;
        Map<String, Object> reply =
                failure == null ? Json.object("status", run.status()) : FailureReplies.describe(failure, loader);
        reply.put("tests", run.variants);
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
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    /** Returns a snapshot of the state that a test may change and that a new class loader does not reset. */
    private static List<Object> sharedState() {
        List<Object> locales = List.of(Locale.getDefault(), Locale.getDefault(Locale.Category.FORMAT));
        return List.of(TimeZone.getDefault(), locales, new HashMap<>(System.getProperties()), Thread.activeCount());
    }
}
