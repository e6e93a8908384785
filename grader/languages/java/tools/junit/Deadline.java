package rungrader;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Enforces a suite's own time-out. It counts the CPU time and the sleep of the test's thread, as wall time would depend
 * on the machine's load. So would a sleep that waits for another thread, so none counts once the test has started one.
 */
public final class Deadline implements AutoCloseable {
    /** In nanoseconds, for loading classes, which only the first of the tests in a shared JVM would have to do. */
    private static final long GRACE = 250_000_000;
    private static final long TICK = 10; // ms
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    /** The threads that were started before this test, and the watchdogs since. */
    private static final AtomicLong KNOWN_THREADS = new AtomicLong();
    private final Thread thread = Thread.currentThread();
    private final long nanoseconds;
    private final Supplier<String> message;
    private final SleepCounter sleeps = SleepCounter.OF_THREAD.get();
    private final long cpuTimeBefore = cpuTime();
    private final long sleptBefore = sleeps.nanoseconds();
    private final Thread watchdog = new Thread(this::watch);
    private volatile boolean isOver;

    /** Starts the time-out, unless it is 0. `message` gives what the test says if that passes, or null. */
    public Deadline(long nanoseconds, Supplier<String> message) {
        this.nanoseconds = nanoseconds;
        this.message = message;
        watchdog.setDaemon(true);
        if (nanoseconds > 0) {
            KNOWN_THREADS.incrementAndGet();
            watchdog.start();
        }
    }

    /** Notes how many threads there have been, so that one which the test starts is noticed. */
    static void beginTest() {
        KNOWN_THREADS.set(THREADS.getTotalStartedThreadCount());
    }

    @SuppressWarnings("deprecation")
    private long cpuTime() {
        return THREADS.getThreadCpuTime(thread.getId());
    }

    /** Returns the nanoseconds that count towards the time-out so far. */
    private long used() {
        boolean isAlone = THREADS.getTotalStartedThreadCount() <= KNOWN_THREADS.get();
        return cpuTime() - cpuTimeBefore + (isAlone ? sleeps.nanoseconds() - sleptBefore : 0);
    }

    /** Fails the test, and ends the JVM, if the time-out has passed. */
    private synchronized void check() {
        if (nanoseconds > 0 && used() - GRACE > nanoseconds) {
            TestSession.current.timeOut(nanoseconds / 1e9, thread.getStackTrace(), message);
        }
    }

    /** Runs on the watchdog's thread, and checks the time-out until the deadline is closed. */
    private synchronized void watch() {
        while (!isOver) {
            check();
            try {
                wait(TICK);
            } catch (InterruptedException byTheCode) {
                continue;
            }
        }
    }

    @Override
    public void close() {
        synchronized (this) {
            check();
            isOver = true;
            notifyAll();
        }
        while (watchdog.isAlive()) { // A thread that is left over would cost the next test a new JVM.
            Thread.yield();
        }
    }
}
