// Runs beside a student's Java code: answers the grader's requests one at a time, or runs the program.
package rungrader;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

public final class Harness extends Thread {
    private static final long STACK = 64L << 20;
    private static final byte[] NO_MEMORY = "{\"stop\":\"memory\"}\n".getBytes(StandardCharsets.US_ASCII);
    private final String[] args;
    private final Map<String, Object> program;
    private OutputStream replies;
    private PrintStream out;
    private PrintStream err;
    private Keyboard keyboard;

    /** Standard input during calls. It is one object throughout a case, as a Scanner may keep it. */
    private static final class Keyboard extends ByteArrayInputStream {
        Keyboard() {
            super(new byte[0]);
        }

        synchronized void type(String text) {
            byte[] more = text.getBytes(StandardCharsets.UTF_8);
            buf = Arrays.copyOf(buf, count + more.length);
            System.arraycopy(more, 0, buf, count, more.length);
            count = buf.length;
        }
    }

    private Harness(String[] args) throws IOException {
        super(null, null, "main", STACK);
        this.args = args;
        program = Json.read(Files.readString(Path.of(args[1])));
    }

    /** The arguments are `calls` or `run`, the file of compiled classes, and those for the program. */
    public static void main(String[] args) throws IOException {
        new Harness(args).start();
    }

    @Override
    public void run() {
        if (args[0].equals("run")) {
            runProgram();
            return;
        }
        try {
            serve();
        } catch (Throwable error) {
            error.printStackTrace();
        }
        Runtime.getRuntime().halt(0);
    }

    private void runProgram() {
        Map<String, Object> failure = new Session(program).runMain(Arrays.copyOfRange(args, 2, args.length));
        if (failure != null) {
            System.out.flush();
            new PrintStream(new FileOutputStream(FileDescriptor.err), true).println("\036uncaught ".concat(Json.write(failure)));
            Runtime.getRuntime().halt(1);
        }
    }

    private void serve() throws IOException, ReflectiveOperationException {
        FileOutputStream stdout = new FileOutputStream("../stdout", true);
        FileDescriptor in = detach(FileDescriptor.in, new FileDescriptor());
        BufferedReader requests = new BufferedReader(new InputStreamReader(new FileInputStream(in), StandardCharsets.UTF_8));
        replies = new FileOutputStream(detach(FileDescriptor.out, stdout.getFD()));
        FileOutputStream stderr = new FileOutputStream(FileDescriptor.err);
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                reportExit();
            }
        });
        Session session = null;
        for (String line; (line = requests.readLine()) != null; ) {
            Map<String, Object> request = Json.read(line);
            if (request.containsKey("fresh")) {
                boolean used = session != null;
                session = new Session(program);
                System.setIn(keyboard = new Keyboard());
                System.setOut(out = printer(stdout));
                System.setErr(err = printer(stderr));
                if (used) {
                    System.gc(); // Frees the last case's memory, and closes the files that it left open.
                }
                reply(Json.object("returned", null));
            } else {
                keyboard.type((String) request.get("stdin"));
                try {
                    reply(session.call(request));
                } catch (OutOfMemoryError error) { // A static still holds it all, so not even a reply can be made.
                    replies.write(NO_MEMORY);
                }
            }
        }
    }

    /** A new name for a standard descriptor. Its old name, which student code can reach, now means `replacement`. */
    private static FileDescriptor detach(FileDescriptor standard, FileDescriptor replacement) throws ReflectiveOperationException {
        if (!Boolean.getBoolean("rungrader.detach")) { // Set only for code that can reach it.
            return standard;
        }
        FileDescriptor moved = new FileDescriptor();
        for (String name : List.of("fd", "handle")) {
            Field field = FileDescriptor.class.getDeclaredField(name);
            field.setAccessible(true);
            field.set(moved, field.get(standard));
            field.set(standard, field.get(replacement));
        }
        return moved;
    }

    private static PrintStream printer(OutputStream file) {
        OutputStream staysOpen = new BufferedOutputStream(file) {
            @Override
            public void close() throws IOException {
                flush();
            }
        };
        return new PrintStream(staysOpen, false, StandardCharsets.UTF_8);
    }

    private void reply(Map<String, Object> reply) throws IOException {
        for (PrintStream stream : Arrays.asList(System.out, out, err)) {
            if (stream != null) {
                stream.flush();
            }
        }
        replies.write(Json.write(reply).concat("\n").getBytes(StandardCharsets.US_ASCII));
    }

    /** Says where `System.exit` was called. */
    private void reportExit() {
        try {
            reply(Json.object("stop", "exited", "raised", Session.raised(List.of("exit"), "", getStackTrace())));
        } catch (IOException gone) {
            Runtime.getRuntime().halt(0);
        }
    }
}
