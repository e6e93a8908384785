package rungrader;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns what a test failed with into the reply that reports it. */
final class FailureReplies {
    private static final int MAX_CAUSES = 10;
    private static final int MAX_MESSAGE_LENGTH = 4000;

    private FailureReplies() {}

    /** Returns the reply for a failed test: with the code's own exception if one is among the causes. */
    static Map<String, Object> describe(Throwable thrown, CaseLoader loader) {
        List<Throwable> chain = causes(thrown);
        if (isMultiple(thrown)) { // The first that the code raised is shown, or else the place of the first.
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
            if (each instanceof UncompiledError) {
                reply.put("uncompiled", ((UncompiledError) each).number);
                return reply;
            }
            if (each instanceof OutOfMemoryError || isFromCode(each, loader)) {
                reply.putAll(ErrorReplies.describe(each, loader));
                if (each != thrown && !(thrown instanceof ExceptionInInitializerError)) {
                    reply.put("message", isMultiple(thrown) ? failedAssertions(thrown) : clipped(thrown.getMessage()));
                }
                return reply;
            }
        }
        boolean isMereWrapper = thrown.getMessage() == null && !(thrown instanceof AssertionError);
        Throwable shown = isMereWrapper ? chain.get(chain.size() - 1) : thrown;
        reply.put("message", clipped(shown.getMessage()));
        reply.put("error", shown instanceof AssertionError ? "" : shown.getClass().getSimpleName());
        if (chain.size() == 1 && thrown.getSuppressed().length > 0 && ((List<?>) reply.get("places")).isEmpty()) {
            reply.put("places", places(thrown.getSuppressed()[0].getStackTrace(), loader));
        }
        return reply;
    }

    /** Returns the error followed by its causes. */
    private static List<Throwable> causes(Throwable error) {
        List<Throwable> chain = new ArrayList<>();
        for (Throwable each = error; each != null && chain.size() < MAX_CAUSES; each = each.getCause()) {
            chain.add(each);
        }
        return chain;
    }

    /** Returns whether the error wraps several failures, as from `assertAll` or a library's soft assertions. */
    private static boolean isMultiple(Throwable error) {
        return error.getClass().getSimpleName().endsWith("MultipleFailuresError") && error.getSuppressed().length > 0;
    }

    /** Joins the messages of the failed assertions that an error from `assertAll` holds. */
    private static String failedAssertions(Throwable several) {
        Stream<Throwable> failed = Stream.of(several.getSuppressed()).filter(each -> each instanceof AssertionError);
        return clipped(failed.map(each -> clipped(each.getMessage())).collect(Collectors.joining("; ")));
    }

    /** Returns whether the tested code threw it, and not the suite, which that code may have called back. */
    private static boolean isFromCode(Throwable error, CaseLoader loader) {
        for (StackTraceElement frame : error.getStackTrace()) {
            if (loader.isStudents(frame) || loader.isTests(frame)) {
                return loader.isStudents(frame);
            }
        }
        return false;
    }

    /** Returns the class and line of each of the suite's frames, the outermost first. */
    static List<Object> places(StackTraceElement[] trace, CaseLoader loader) {
        List<Object> places = new ArrayList<>();
        for (int i = trace.length - 1; i >= 0; i--) {
            List<Object> place = List.of(trace[i].getClassName(), trace[i].getLineNumber());
            if (loader.isTests(trace[i]) && !places.contains(place)) {
                places.add(place);
            }
        }
        return places;
    }

    /** Returns a message cut to length, and without the stack trace that some assertions append. */
    static String clipped(String text) {
        String message = text == null ? "" : text.split("\\s*Stacktrace was: ", 2)[0];
        return message.substring(0, Math.min(message.length(), MAX_MESSAGE_LENGTH));
    }
}
