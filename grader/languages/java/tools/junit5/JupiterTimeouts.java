// Keeps `@Timeout` and `assertTimeout` by a `Deadline`. `SuiteCalls` points a suite at it.
package rungrader;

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
        try (Deadline deadline = new Deadline(time.toNanos())) {
            return code.get();
        } catch (Throwable error) {
            throw Errors.<RuntimeException>unchecked(error);
        }
    }

    public static <T> T within(Duration time, ThrowingSupplier<T> code, String message) {
        return within(time, code);
    }

    public static <T> T within(Duration time, ThrowingSupplier<T> code, Supplier<String> message) {
        return within(time, code);
    }

    public static void within(Duration time, Executable code) {
        within(time, () -> {
            code.execute();
            return null;
        });
    }

    public static void within(Duration time, Executable code, String message) {
        within(time, code);
    }

    public static void within(Duration time, Executable code, Supplier<String> message) {
        within(time, code);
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

    /** That of the method, or else of the nearest class around it. Zero if there is none. */
    private static Duration timeOut(ExtensionContext context) {
        Optional<Timeout> own = AnnotationSupport.findAnnotation(context.getElement(), Timeout.class);
        if (own.isPresent()) {
            return Duration.ofNanos(own.get().unit().toNanos(own.get().value()));
        }
        return context.getParent().map(JupiterTimeouts::timeOut).orElse(Duration.ZERO);
    }
}
