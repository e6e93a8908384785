package rungrader;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The harness's end of docs/contributors/protocol.md: it reads requests and sends replies. */
final class Channel {
    private static final byte[] NO_MEMORY = "{\"stop\":\"memory\"}\n".getBytes(StandardCharsets.US_ASCII);
    private final BufferedReader requests;
    private final OutputStream replies;
    private final OutputStream stdout;
    private final OutputStream stderr = new FileOutputStream(FileDescriptor.err);
    private Map<String, Object> program;
    private PrintStream out;
    private PrintStream err;
    private Session session;

    Channel(Map<String, Object> program, FileDescriptor fromGrader, FileDescriptor toGrader, OutputStream stdout) {
        this.program = program;
        this.stdout = stdout;
        requests = new BufferedReader(new InputStreamReader(new FileInputStream(fromGrader), StandardCharsets.UTF_8));
        replies = new FileOutputStream(toGrader);
    }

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

    /** Sends a message in the middle of a request, and blocks until the grader acknowledges it. */
    synchronized void sendAndWait(Map<String, Object> message) throws IOException {
        send(message);
        receive();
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
        CallInput input = Harness.SINGLE_USE ? new CallInput.InFile() : new CallInput.Buffered();
        CaseLoader loader = new CaseLoader(program);
        session = frameworks == null ? new Session(loader, this, input) : new TestSession(loader, this, input, frameworks);
        out = printer(stdout);
        err = printer(stderr);
        System.setIn(input.stream());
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

    private Map<String, Object> receive() throws IOException {
        String line = requests.readLine();
        if (line == null) { // The grader is gone.
            Runtime.getRuntime().halt(0);
        }
        return Json.read(line);
    }

    /** Flushes what the code has printed, and sends one line to the grader. */
    void send(Map<String, Object> message) throws IOException {
        for (PrintStream stream : Arrays.asList(System.out, out, err)) {
            if (stream != null) {
                stream.flush();
            }
        }
        replies.write(Json.write(message).concat("\n").getBytes(StandardCharsets.US_ASCII));
    }

    /** Tells the grader that the code has called `System.exit`, and where. */
    void reportExit(StackTraceElement[] trace) {
        try {
            send(Json.object("stop", "exited", "raised", ErrorReplies.raised(List.of("exit"), "", trace, session.loader)));
        } catch (IOException gone) {
            Runtime.getRuntime().halt(0);
        }
    }
}
