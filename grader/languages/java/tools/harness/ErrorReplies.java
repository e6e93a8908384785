package rungrader;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns an exception into the reply that reports it. */
final class ErrorReplies {
    private static final String NO_THREAD = "no thread"; // as in instances.py

    private ErrorReplies() {}

    /** Returns the reply for what student code threw: a missing member, no memory, or an exception of its own. */
    static Map<String, Object> describe(Throwable thrown, CaseLoader loader) {
        Throwable error = thrown;
        while ((error instanceof InvocationTargetException || error instanceof ExceptionInInitializerError)
                && error.getCause() != null) {
            error = error.getCause();
        }
        if (error instanceof MissingException) {
            return Json.object("stop", "missing", "detail", error.getMessage());
        }
        if (error instanceof OutOfMemoryError) {
            return Json.object("stop", "memory", "detail", isThreadRefused(error) ? NO_THREAD : "");
        }
        List<String> names = new ArrayList<>();
        for (Class<?> type = error.getClass(); type != null; type = type.getSuperclass()) {
            names.add(type.getSimpleName());
        }
        String message = error.getMessage() == null ? "" : error.getMessage();
        String text = message.substring(0, Math.min(message.length(), 2000));
        return Json.object("raised", raised(names, text, error.getStackTrace(), loader));
    }

    /** Throws any exception, without the compiler asking for it to be declared. */
    @SuppressWarnings("unchecked")
    static <T extends Throwable> T unchecked(Throwable error) throws T {
        throw (T) error;
    }

    /** Calls a method by reflection, and throws what it throws, unwrapped. */
    static Object invokeUnchecked(Method method, Object receiver, Object... arguments) {
        try {
            method.setAccessible(true);
            return method.invoke(receiver, arguments);
        } catch (ReflectiveOperationException error) {
            throw ErrorReplies.<RuntimeException>unchecked(error.getCause() == null ? error : error.getCause());
        }
    }

    /** Returns whether an OutOfMemoryError only means that a thread could not be started. */
    private static boolean isThreadRefused(Throwable error) {
        StackTraceElement[] trace = error.getStackTrace();
        return trace.length > 0 && trace[0].toString().contains("java.lang.Thread.start0(");
    }

    /** Returns the `raised` member of a reply, with only the student's own frames, the outermost first. */
    static Map<String, Object> raised(List<String> names, String text, StackTraceElement[] trace, CaseLoader loader) {
        Set<List<Object>> frames = new LinkedHashSet<>();
        for (int i = trace.length - 1; i >= 0; i--) {
            if (loader.isStudents(trace[i]) && trace[i].getFileName() != null) {
                StackTraceElement call = trace[i];
                List<Object> frame = List.of(call.getFileName(), call.getLineNumber(), call.getMethodName());
                frames.remove(frame);
                frames.add(frame);
            }
        }
        return Json.object("names", names, "text", text, "frames", frames);
    }
}
