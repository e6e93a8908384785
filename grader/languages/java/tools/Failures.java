// What a test failed with → the reply that reports it.
package rungrader;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

final class Failures {
    private static final int MAX_CAUSES = 10;
    private static final int LONGEST_MESSAGE = 4000;

    private Failures() {}

    static Map<String, Object> describe(Throwable thrown, Loader loader) {
        List<Throwable> chain = causes(thrown);
        if (isSeveral(thrown)) { // The first that the code raised is shown, or else the place of the first.
            List<Throwable> failures = List.of(thrown.getSuppressed());
            Throwable shown = failures.stream()
                    .filter(failure -> causes(failure).stream().anyMatch(each -> isFromCode(each, loader)))
                    .findFirst()
                    .orElse(failures.get(0));
            chain.addAll(causes(shown));
        }
        Map<String, Object> reply = Json.object("status", "failed", "places", List.of());
        reply.put("may_break_jvm", chain.stream().anyMatch(each -> each instanceof VirtualMachineError));
        for (Throwable each : chain) {
            List<Object> places = places(each.getStackTrace(), loader);
            if (!places.isEmpty()) {
                reply.put("places", places);
            }
            if (each instanceof Uncompiled) {
                reply.put("uncompiled", ((Uncompiled) each).number);
                return reply;
            }
            if (each instanceof OutOfMemoryError || isFromCode(each, loader)) {
                reply.putAll(Errors.describe(each, loader));
                if (each != thrown && !(thrown instanceof ExceptionInInitializerError)) {
                    reply.put("message", isSeveral(thrown) ? failedAssertions(thrown) : message(thrown));
                }
                return reply;
            }
        }
        Throwable shown = thrown.getMessage() == null && !(thrown instanceof AssertionError) ? chain.get(chain.size() - 1) : thrown;
        reply.put("message", message(shown));
        reply.put("error", shown instanceof AssertionError ? "" : shown.getClass().getSimpleName());
        if (chain.size() == 1 && thrown.getSuppressed().length > 0 && ((List<?>) reply.get("places")).isEmpty()) {
            reply.put("places", places(thrown.getSuppressed()[0].getStackTrace(), loader));
        }
        return reply;
    }

    private static List<Throwable> causes(Throwable error) {
        List<Throwable> chain = new ArrayList<>();
        for (Throwable each = error; each != null && chain.size() < MAX_CAUSES; each = each.getCause()) {
            chain.add(each);
        }
        return chain;
    }

    /** As from `assertAll`, or a library's soft assertions. */
    private static boolean isSeveral(Throwable error) {
        return error.getClass().getSimpleName().endsWith("MultipleFailuresError") && error.getSuppressed().length > 0;
    }

    private static String failedAssertions(Throwable several) {
        Stream<Throwable> failed = Stream.of(several.getSuppressed()).filter(each -> each instanceof AssertionError);
        return clipped(failed.map(Failures::message).collect(Collectors.joining("; ")));
    }

    /** Whether the code under test raised it, and not the suite, which that code may have called back. */
    private static boolean isFromCode(Throwable error, Loader loader) {
        for (StackTraceElement frame : error.getStackTrace()) {
            if (loader.isStudents(frame) || loader.isTests(frame)) {
                return loader.isStudents(frame);
            }
        }
        return false;
    }

    /** The class and line of each of the suite's frames, the outermost first. */
    static List<Object> places(StackTraceElement[] trace, Loader loader) {
        List<Object> places = new ArrayList<>();
        for (int i = trace.length - 1; i >= 0; i--) {
            List<Object> place = List.of(trace[i].getClassName(), trace[i].getLineNumber());
            if (loader.isTests(trace[i]) && !places.contains(place)) {
                places.add(place);
            }
        }
        return places;
    }

    private static String message(Throwable error) {
        return clipped(error.getMessage());
    }

    static String clipped(String text) {
        String message = text == null ? "" : text.split("\\s*Stacktrace was: ", 2)[0];
        return message.substring(0, Math.min(message.length(), LONGEST_MESSAGE));
    }
}
