package rungrader;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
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
    private static final Pattern SETTING = Pattern.compile("(?i)([1-9]\\d*) ?([nμm]?s|m|h|d|)");
    private static final Map<String, ChronoUnit> UNITS = Map.of("ns", ChronoUnit.NANOS, "μs", ChronoUnit.MICROS, "ms", ChronoUnit.MILLIS,
            "s", ChronoUnit.SECONDS, "", ChronoUnit.SECONDS, "m", ChronoUnit.MINUTES, "h", ChronoUnit.HOURS, "d", ChronoUnit.DAYS);

    public static <T> T within(Duration time, ThrowingSupplier<T> code) {
        return within(time, code, "");
    }

    public static <T> T within(Duration time, ThrowingSupplier<T> code, String message) {
        return within(time, code, () -> message);
    }

    public static <T> T within(Duration time, ThrowingSupplier<T> code, Supplier<String> message) {
        try (Deadline deadline = new Deadline(time.toNanos(), message)) {
            return code.get();
        } catch (Throwable error) {
            throw ErrorReplies.<RuntimeException>unchecked(error);
        }
    }

    public static void within(Duration time, Executable code) {
        within(time, code, "");
    }

    public static void within(Duration time, Executable code, String message) {
        within(time, code, () -> message);
    }

    public static void within(Duration time, Executable code, Supplier<String> message) {
        ThrowingSupplier<Void> withResult = () -> {
            code.execute();
            return null;
        };
        within(time, withResult, message);
    }

    @Override
    public void interceptTestMethod(Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        runTest(test, "test", context);
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        runTest(test, "testtemplate", context);
    }

    @Override
    public <T> T interceptTestFactoryMethod(Invocation<T> factory, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        return runTest(factory, "testfactory", context);
    }

    @Override
    public void interceptBeforeAllMethod(Invocation<Void> fixture, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        runFixture(fixture, "beforeall", method, context);
    }

    @Override
    public void interceptBeforeEachMethod(Invocation<Void> fixture, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        runFixture(fixture, "beforeeach", method, context);
    }

    @Override
    public void interceptAfterEachMethod(Invocation<Void> fixture, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        runFixture(fixture, "aftereach", method, context);
    }

    @Override
    public void interceptAfterAllMethod(Invocation<Void> fixture, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        runFixture(fixture, "afterall", method, context);
    }

    private static <T> T runTest(Invocation<T> test, String kind, ExtensionContext context) {
        return within(nearestTimeOut(context).orElseGet(() -> defaultTimeOut(context, kind, "testable")), test::proceed);
    }

    /** Runs a fixture under its own time-out or the default one. That of its class does not apply to it. */
    private static void runFixture(
            Invocation<Void> fixture, String kind, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        within(ownTimeOut(method.getExecutable()).orElseGet(() -> defaultTimeOut(context, kind, "lifecycle")), fixture::proceed);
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
            Matcher setting = SETTING.matcher(context.getConfigurationParameter("junit.jupiter.execution.timeout." + key).orElse(""));
            if (setting.matches()) {
                return Duration.of(Long.parseLong(setting.group(1)), UNITS.get(setting.group(2).toLowerCase(Locale.ROOT)));
            }
        }
        return Duration.ZERO;
    }

    private static Optional<Duration> ownTimeOut(AnnotatedElement element) {
        return AnnotationSupport.findAnnotation(element, Timeout.class).map(own -> Duration.ofNanos(own.unit().toNanos(own.value())));
    }
}
