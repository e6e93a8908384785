package rungrader;

import java.io.BufferedInputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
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

/** Runs beside a student's Java code: answers the grader's requests one at a time, or runs the program. */
public final class Harness extends Thread {
    private static final long STACK = 64L << 20;
    /** Set for code that can reach beyond its class loader. It has this JVM to itself, with the JDK opened to the harness. */
    static final boolean SINGLE_USE = Boolean.getBoolean("rungrader.singleUse");
    private final String[] args;
    private final Map<String, Object> program;
    private FileDescriptor fromGrader = FileDescriptor.in;
    private FileDescriptor toGrader = FileDescriptor.out;
    private FileInputStream stdin; // Kept, as the collector would otherwise close its descriptor.

    private Harness(String[] args) throws IOException {
        super(null, null, "main", STACK);
        this.args = args;
        program = args.length > 1 ? Json.read(Files.readString(Path.of(args[1]))) : null;
    }

    /**
     * Starts the harness on a thread with a large stack. The arguments are the mode (`calls`, `run` or `dialogue`), the
     * file of compiled classes, and those for the program. A suite's classes come in a request instead.
     */
    public static void main(String[] args) throws IOException {
        if (SINGLE_USE) {
            seedThreadLocalRandom();
        }
        new Harness(args).start();
    }

    /** Sets the private counter from which each thread takes its seed. */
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
        try {
            if (args[0].equals("calls")) {
                serve();
            } else {
                runProgram();
                return;
            }
        } catch (Throwable error) {
            error.printStackTrace();
        }
        Runtime.getRuntime().halt(1);
    }

    private void runProgram() throws IOException, ReflectiveOperationException {
        if (args[0].equals("dialogue")) { // As on a screen, errors are printed among the output.
            PrintStream screen = new PrintStream(takeStreams(), true, StandardCharsets.UTF_8);
            System.setOut(screen);
            System.setErr(screen);
            System.setIn(new BufferedInputStream(new DialogueInput(fromGrader, toGrader)));
        } else {
            System.setIn(new LineInput(new FileInputStream(FileDescriptor.in)));
        }
        CaseLoader loader = new CaseLoader(program);
        announceStart();
        Map<String, Object> failure = runMain(loader);
        if (failure != null) {
            System.out.flush();
            new PrintStream(new FileOutputStream(FileDescriptor.err), true).println("\036uncaught ".concat(Json.write(failure)));
            Runtime.getRuntime().halt(1);
        }
    }

    /** Calls `main`. Returns the reply for what it threw, or null if it ended normally. */
    private Map<String, Object> runMain(CaseLoader loader) {
        try {
            MainMethod.call(loader.loadClass(loader.entry), Arrays.copyOfRange(args, 2, args.length));
            return null;
        } catch (Throwable error) {
            return ErrorReplies.describe(error, loader);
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

    /** Reserves the standard streams for the grader. Returns the file that the code prints to instead. */
    private FileOutputStream takeStreams() throws IOException, ReflectiveOperationException {
        FileOutputStream stdout = new FileOutputStream("../stdout", true);
        if (SINGLE_USE) {
            new FileOutputStream(CallInput.FILE).close();
            stdin = new FileInputStream(CallInput.FILE);
            fromGrader = detach(FileDescriptor.in, stdin.getFD(), "rungrader.requests");
            toGrader = detach(FileDescriptor.out, stdout.getFD(), "rungrader.replies");
        }
        return stdout;
    }

    private void serve() throws IOException, ReflectiveOperationException {
        FileOutputStream stdout = takeStreams();
        Channel channel = new Channel(program, fromGrader, toGrader, stdout);
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                channel.reportExit(Harness.this.getStackTrace());
            }
        });
        channel.serve();
    }

    /**
     * Points a standard descriptor at `replacement`, and returns a new one for the grader's end. Where a shell has
     * already moved that end to another number, the system property `property` gives the number.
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
}
