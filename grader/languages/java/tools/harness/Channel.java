package rungrader;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * The harness's end of docs/contributors/protocol.md. It takes the standard input and output for the grader's requests
 * and their replies, and gives the code two files instead.
 */
final class Channel {
    private static final byte[] NO_MEMORY = "{\"stop\":\"memory\"}\n".getBytes(StandardCharsets.US_ASCII);
    final FileOutputStream stdout = new FileOutputStream("../stdout", true);
    private final OutputStream stderr = new FileOutputStream(FileDescriptor.err);
    private final RandomAccessFile stdin = new RandomAccessFile("../stdin", "rw");
    private final OutputStream keyboard = new FileOutputStream("../stdin", true);
    private final BufferedReader requests;
    private final OutputStream replies;
    private Map<String, Object> program;
    private PrintStream out;
    private PrintStream err;
    private Session session;

    Channel() throws IOException, ReflectiveOperationException {
        InputStream fromGrader = new FileInputStream(detach(FileDescriptor.in, stdin.getFD(), "rungrader.requests"));
        requests = new BufferedReader(new InputStreamReader(fromGrader, StandardCharsets.UTF_8));
        replies = new FileOutputStream(detach(FileDescriptor.out, stdout.getFD(), "rungrader.replies"));
    }

    /**
     * Points a standard descriptor at `replacement`, and returns a new one for the grader's end. Where a shell has
     * already moved that end to another number, the system property `property` gives the number.
     */
    private static FileDescriptor detach(FileDescriptor standard, FileDescriptor replacement, String property)
            throws ReflectiveOperationException {
        FileDescriptor moved = new FileDescriptor();
        for (String name : List.of("fd", "handle")) {
            Field field = Harness.openField(FileDescriptor.class, name);
            field.set(moved, field.get(standard));
            field.set(standard, field.get(replacement));
        }
        if (Integer.getInteger(property) != null) {
            Harness.openField(FileDescriptor.class, "fd").set(moved, Integer.getInteger(property));
        }
        return moved;
    }

    /** Answers requests until the grader is gone. */
    void serve() throws IOException {
        while (true) {
            Map<String, Object> request = receive();
            if (request.get("op").equals("load")) {
                load(request);
                continue;
            }
            try {
                send(session.perform(request));
            } catch (OutOfMemoryError error) { // A static still holds it all, so not even a reply can be made.
                replies.write(NO_MEMORY);
            }
        }
    }

    /** Starts a new session with a new class loader and new standard streams, and acknowledges the request. */
    @SuppressWarnings("unchecked")
    private void load(Map<String, Object> request) throws IOException {
        program = (Map<String, Object>) request.getOrDefault("program", program);
        List<?> frameworks = (List<?>) program.get("frameworks");
        boolean isReused = session != null;
        if (isReused) {
            session.loader.close();
        }
        CaseLoader loader = new CaseLoader(program);
        session = frameworks == null ? new Session(loader, this) : new TestSession(loader, this, frameworks);
        stdin.setLength(0);
        out = printer(stdout);
        err = printer(stderr);
        System.setIn(new LineInput(new FileInputStream(FileDescriptor.in)) {
            @Override
            public void close() {}
        });
        System.setOut(out);
        System.setErr(err);
        if (isReused && frameworks == null) { // Beside JUnit, it would take longer than most tests.
            System.gc(); // Frees the last case's memory, and closes the files that it left open.
        }
        send(Json.object("returned", null));
    }

    /** Returns a buffered stream onto `file` that student code cannot close. */
    private static PrintStream printer(OutputStream file) {
        OutputStream staysOpen = new BufferedOutputStream(file) {
            @Override
            public void close() throws IOException {
                flush();
            }
        };
        return new PrintStream(staysOpen, false, StandardCharsets.UTF_8);
    }

    /** Appends text to the code's standard input, after what the earlier calls of the case have left unread. */
    void type(String text) throws IOException {
        keyboard.write(text.getBytes(StandardCharsets.UTF_8));
    }

    /** Waits for the grader's next message. Ends the JVM if the grader is gone. */
    Map<String, Object> receive() throws IOException {
        String line = requests.readLine();
        if (line == null) {
            Runtime.getRuntime().halt(0);
        }
        return Json.read(line);
    }

    /** Flushes what a call has printed, and sends one line to the grader. Ends the JVM if the grader is gone. */
    void send(Map<String, Object> message) {
        for (PrintStream stream : Arrays.asList(session == null ? null : System.out, out, err)) {
            if (stream != null) {
                stream.flush();
            }
        }
        try {
            replies.write(Json.write(message).concat("\n").getBytes(StandardCharsets.US_ASCII));
        } catch (IOException gone) {
            Runtime.getRuntime().halt(0);
        }
    }

    /** Tells the grader that the code has called `System.exit`, and where. */
    void reportExit(StackTraceElement[] trace) {
        send(Json.object("stop", "exited", "raised", ErrorReplies.raised(List.of("exit"), "", trace, session.loader)));
    }
}
