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
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Runs beside a student's Java code: answers the grader's requests one at a time, or runs the program. */
public final class Harness extends Thread {
    private static final long STACK = 64L << 20;
    private final String[] args;

    private Harness(String[] args) {
        super(null, null, "main", STACK);
        this.args = args;
    }

    /**
     * Starts the harness on a thread with a large stack. The arguments are `calls`; or else `run` or `dialogue`, the
     * file of compiled classes, and those for the program.
     */
    public static void main(String[] args) {
        seedThreadLocalRandom();
        new Harness(args).start();
    }

    /** Sets the private counter from which each thread takes its seed. */
    private static void seedThreadLocalRandom() {
        try {
            ((AtomicLong) openField(ThreadLocalRandom.class, "seeder").get(null)).set(Repeatable.seed());
        } catch (ReflectiveOperationException | ClassCastException otherJdk) {
            return; // Code that does not depend on the seed is still graded rightly.
        }
    }

    /** Returns a private field of the JDK, made accessible. The command line must have opened its package. */
    static Field openField(Class<?> owner, String name) throws NoSuchFieldException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    @Override
    public void run() {
        try {
            if (args[0].equals("calls")) {
                serveCalls();
            } else {
                runProgram();
            }
        } catch (Throwable error) {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    /** Answers requests, and reports a call of `System.exit` with the stack of this thread. */
    private void serveCalls() throws IOException, ReflectiveOperationException {
        Channel channel = new Channel();
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                channel.reportExit(Harness.this.getStackTrace());
            }
        });
        channel.serve();
    }

    /** Calls the entry's `main`, and reports on standard error what it throws. */
    private void runProgram() throws IOException, ReflectiveOperationException {
        if (args[0].equals("dialogue")) { // As on a screen, errors are printed among the output.
            Channel channel = new Channel();
            System.setOut(new PrintStream(channel.stdout, true, StandardCharsets.UTF_8));
            System.setErr(System.out);
            System.setIn(new BufferedInputStream(new DialogueInput(channel)));
        } else {
            System.setIn(new LineInput(new FileInputStream(FileDescriptor.in)));
        }
        CaseLoader loader = new CaseLoader(Json.read(Files.readString(Path.of(args[1]))));
        announceStart();
        try {
            MainMethod.call(loader.loadClass(loader.entry), Arrays.copyOfRange(args, 2, args.length));
        } catch (Throwable error) {
            String report = "\036uncaught ".concat(Json.write(ErrorReplies.describe(error, loader)));
            System.out.flush();
            new PrintStream(new FileOutputStream(FileDescriptor.err), true).println(report);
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
}
