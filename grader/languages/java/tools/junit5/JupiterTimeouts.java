// Keeps `@Timeout` and `assertTimeout` by a `Deadline`. `SuiteCalls` points a suite at it.
package rungrader;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.function.ThrowingSupplier;
import org.junit.platform.commons.support.AnnotationSupport;

public final class JupiterTimeouts implements InvocationInterceptor {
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
            throw Errors.<RuntimeException>unchecked(error);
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
        within(timeOut(context), test::proceed);
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        within(timeOut(context), test::proceed);
    }

    @Override
    public <T> T interceptTestFactoryMethod(Invocation<T> factory, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        return within(timeOut(context), factory::proceed);
    }

    @Override
    public void interceptBeforeAllMethod(Invocation<Void> fixture, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        runFixture(fixture, method);
    }

    @Override
    public void interceptBeforeEachMethod(Invocation<Void> fixture, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        runFixture(fixture, method);
    }

    @Override
    public void interceptAfterEachMethod(Invocation<Void> fixture, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        runFixture(fixture, method);
    }

    @Override
    public void interceptAfterAllMethod(Invocation<Void> fixture, ReflectiveInvocationContext<Method> method, ExtensionContext context) {
        runFixture(fixture, method);
    }

    /** That of its class does not apply to a fixture. */
    private static void runFixture(Invocation<Void> fixture, ReflectiveInvocationContext<Method> method) {
        within(ownTimeOut(method.getExecutable()).orElse(Duration.ZERO), fixture::proceed);
    }

    /** That of the method, or else of the nearest class around it. Zero if there is none. */
    private static Duration timeOut(ExtensionContext context) {
        return context.getElement()
                .flatMap(JupiterTimeouts::ownTimeOut)
                .or(() -> context.getParent().map(JupiterTimeouts::timeOut))
                .orElse(Duration.ZERO);
    }

    private static Optional<Duration> ownTimeOut(AnnotatedElement element) {
        return AnnotationSupport.findAnnotation(element, Timeout.class).map(own -> Duration.ofNanos(own.unit().toNanos(own.value())));
    }
}
