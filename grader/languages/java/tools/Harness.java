// Runs beside a student's Java code: answers the grader's requests one at a time, or runs the program.
package rungrader;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.File;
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
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

public final class Harness extends Thread {
    private static final long STACK = 64L << 20;
    private static final byte[] NO_MEMORY = "{\"stop\":\"memory\"}\n".getBytes(StandardCharsets.US_ASCII);
    /** Set for code that can reach beyond its class loader. It has this JVM to itself, with the JDK opened to the harness. */
    private static final boolean SINGLE_USE = Boolean.getBoolean("rungrader.singleUse");
    private final String[] args;
    private final Map<String, Object> program;
    private OutputStream replies;
    private PrintStream out;
    private PrintStream err;
    private Keyboard keyboard;
    private FileInputStream stdin; // Kept, as the collector would otherwise close its descriptor.

    private Harness(String[] args) throws IOException {
        super(null, null, "main", STACK);
        this.args = args;
        program = Json.read(Files.readString(Path.of(args[1])));
    }

    /** The arguments are `calls` or `run`, the file of compiled classes, and those for the program. */
    public static void main(String[] args) throws IOException {
        if (SINGLE_USE) {
            seedThreadLocalRandom();
        }
        new Harness(args).start();
    }

    /** Each thread takes its seed from this counter. No public method sets it. */
    private static void seedThreadLocalRandom() {
        try {
            ((AtomicLong) field(ThreadLocalRandom.class, "seeder").get(null)).set(Repeatable.seed());
        } catch (ReflectiveOperationException | ClassCastException otherJdk) {
            return; // Code that does not depend on the seed is still graded rightly.
        }
    }

    private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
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
        Session session = new Session(program);
        announceStart();
        Map<String, Object> failure = session.runMain(Arrays.copyOfRange(args, 2, args.length));
        if (failure != null) {
            System.out.flush();
            new PrintStream(new FileOutputStream(FileDescriptor.err), true).println("\036uncaught ".concat(Json.write(failure)));
            Runtime.getRuntime().halt(1);
        }
    }

    /** Blocks until the grader has started the clock. From then on, time and failures are the program's. */
    private static void announceStart() {
        File marker = new File("../starting");
        if (!marker.mkdir()) {
            Runtime.getRuntime().halt(1);
        }
        while (marker.isDirectory()) {
            LockSupport.parkNanos(500_000);
        }
    }

    private void serve() throws IOException, ReflectiveOperationException {
        FileOutputStream stdout = new FileOutputStream("../stdout", true);
        FileDescriptor fromGrader = FileDescriptor.in;
        FileDescriptor toGrader = FileDescriptor.out;
        if (SINGLE_USE) {
            new FileOutputStream(Keyboard.FILE).close();
            stdin = new FileInputStream(Keyboard.FILE);
            fromGrader = detach(FileDescriptor.in, stdin.getFD(), "rungrader.requests");
            toGrader = detach(FileDescriptor.out, stdout.getFD(), "rungrader.replies");
        }
        BufferedReader requests = new BufferedReader(new InputStreamReader(new FileInputStream(fromGrader), StandardCharsets.UTF_8));
        replies = new FileOutputStream(toGrader);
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
                keyboard = SINGLE_USE ? new Keyboard.InFile() : new Keyboard.InMemory();
                System.setIn(keyboard.stream());
                System.setOut(out = printer(stdout));
                System.setErr(err = printer(stderr));
                if (used) {
                    System.gc(); // Frees the last case's memory, and closes the files that it left open.
                }
                reply(Json.object("returned", null));
            } else {
                keyboard.type(((String) request.get("stdin")).getBytes(StandardCharsets.UTF_8));
                try {
                    reply(session.call(request));
                } catch (OutOfMemoryError error) { // A static still holds it all, so not even a reply can be made.
                    replies.write(NO_MEMORY);
                }
            }
        }
    }

    /**
     * The grader's end of a standard stream, whose usual name from here on means `replacement`.
     * Where a shell has already moved that end to another number, `property` gives the number.
     */
    private static FileDescriptor detach(FileDescriptor standard, FileDescriptor replacement, String property)
            throws ReflectiveOperationException {
        FileDescriptor moved = new FileDescriptor();
        for (String name : List.of("fd", "handle")) {
            Field field = field(FileDescriptor.class, name);
            field.set(moved, field.get(standard));
            field.set(standard, field.get(replacement));
        }
        if (Integer.getInteger(property) != null) {
            field(FileDescriptor.class, "fd").set(moved, Integer.getInteger(property));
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
