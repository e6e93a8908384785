package rungrader;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.function.ThrowingSupplier;
import org.junit.platform.commons.support.AnnotationSupport;

/** Enforces `@Timeout`, `assertTimeout` and the time-outs of junit-platform.properties with a `Deadline`. */
public final class JupiterTimeouts implements InvocationInterceptor {
    private static final Pattern SETTING = Pattern.compile("([1-9]\\d*) ?([nμm]?s|m|h|d|)");
    private static final Map<String, Double> NANOSECONDS =
            Map.of("ns", 1.0, "μs", 1e3, "ms", 1e6, "s", 1e9, "", 1e9, "m", 60e9, "h", 3600e9, "d", 86400e9);

    /** Replaces `assertTimeout`, as do its overloads: runs the code, and fails the test if that takes too long. */
    public static <T> T within(Duration time, ThrowingSupplier<T> code, Supplier<String> message) {
        try (Deadline deadline = new Deadline(time.toNanos(), message)) {
            return code.get();
        } catch (Throwable error) {
            throw ErrorReplies.<RuntimeException>unchecked(error);
        }
    }

    public static <T> T within(Duration time, ThrowingSupplier<T> code, String... message) {
        return within(time, code, () -> String.join("", message));
    }

    public static void within(Duration time, Executable code, String... message) {
        within(time, code, () -> String.join("", message));
    }

    public static void within(Duration time, Executable code, Supplier<String> message) {
        ThrowingSupplier<Void> withResult = () -> {
            code.execute();
            return null;
        };
        within(time, withResult, message);
    }

    @Override
    public void interceptTestMethod(
            Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        runTest(test, "test", context);
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        runTest(test, "testtemplate", context);
    }

    @Override
    public <T> T interceptTestFactoryMethod(
            Invocation<T> factory, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        return runTest(factory, "testfactory", context);
    }

    @Override
    public void interceptBeforeAllMethod(
            Invocation<Void> fixture, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        runFixture(fixture, "beforeall", method.getExecutable(), context);
    }

    @Override
    public void interceptBeforeEachMethod(
            Invocation<Void> fixture, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        runFixture(fixture, "beforeeach", method.getExecutable(), context);
    }

    @Override
    public void interceptAfterEachMethod(
            Invocation<Void> fixture, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        runFixture(fixture, "aftereach", method.getExecutable(), context);
    }

    @Override
    public void interceptAfterAllMethod(
            Invocation<Void> fixture, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        runFixture(fixture, "afterall", method.getExecutable(), context);
    }

    /** Runs a test under its own time-out, its class's, or the setting for its `kind`, like `testfactory`. */
    private static <T> T runTest(Invocation<T> test, String kind, ExtensionContext context) {
        return within(nearestTimeOut(context).orElse(defaultTimeOut(context, kind, "testable")), test::proceed);
    }

    /** Runs a fixture under its own time-out or the setting for its `kind`. That of its class does not apply. */
    private static void runFixture(Invocation<Void> fixture, String kind, Method method, ExtensionContext context) {
        within(ownTimeOut(method).orElse(defaultTimeOut(context, kind, "lifecycle")), fixture::proceed);
    }

    /** Returns the time-out of the method, or else of the nearest class around it. */
    private static Optional<Duration> nearestTimeOut(ExtensionContext context) {
        return context.getElement()
                .flatMap(JupiterTimeouts::ownTimeOut)
                .or(() -> context.getParent().flatMap(JupiterTimeouts::nearestTimeOut));
    }

    /** Returns the most exact setting for a kind of method, or zero. JUnit too ignores one that it cannot read. */
    private static Duration defaultTimeOut(ExtensionContext context, String kind, String family) {
        for (String key : List.of(kind + ".method.default", family + ".method.default", "default")) {
            String text = context.getConfigurationParameter("junit.jupiter.execution.timeout." + key).orElse("");
            Matcher setting = SETTING.matcher(text.toLowerCase(Locale.ROOT));
            if (setting.matches()) {
                return Duration.ofNanos((long) (Long.parseLong(setting.group(1)) * NANOSECONDS.get(setting.group(2))));
            }
        }
        return Duration.ZERO;
    }

    private static Optional<Duration> ownTimeOut(AnnotatedElement element) {
        return AnnotationSupport.findAnnotation(element, Timeout.class)
                .map(own -> Duration.ofNanos(own.unit().toNanos(own.value())));
    }
}
