// A suite's own time-out. It counts the CPU time and the sleep of the test's thread, as wall time would depend on the
// machine's load. So would a sleep that waits for another thread, so none counts once the test has started one.
package rungrader;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

public final class Deadline implements AutoCloseable {
    /** In nanoseconds, for loading classes, which only the first of the tests in a shared JVM would have to do. */
    private static final long GRACE = 250_000_000;
    private static final long TICK = 10; // ms
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    /** The threads that were started before this test, and the watchdogs since. */
    private static final AtomicLong OUR_THREADS = new AtomicLong();
    private final Thread thread = Thread.currentThread();
    private final long nanoseconds;
    private final Supplier<String> message;
    private final Sleeps sleeps = Sleeps.of(thread);
    private final long computedBefore = computed();
    private final long sleptBefore = sleeps.nanoseconds();
    private final Thread watchdog = new Thread(this::watch);
    private volatile boolean isOver;

    public Deadline(long nanoseconds) {
        this(nanoseconds, () -> null);
    }

    public Deadline(long nanoseconds, Supplier<String> message) {
        this.nanoseconds = nanoseconds;
        this.message = message;
        watchdog.setDaemon(true);
        if (nanoseconds > 0) {
            OUR_THREADS.incrementAndGet();
            watchdog.start();
        }
    }

    static void beginTest() {
        OUR_THREADS.set(THREADS.getTotalStartedThreadCount());
    }

    @SuppressWarnings("deprecation")
    private long computed() {
        return THREADS.getThreadCpuTime(thread.getId());
    }

    private long used() {
        boolean isAlone = THREADS.getTotalStartedThreadCount() <= OUR_THREADS.get();
        return computed() - computedBefore + (isAlone ? sleeps.nanoseconds() - sleptBefore : 0);
    }

    private synchronized void check() {
        if (nanoseconds > 0 && used() - GRACE > nanoseconds) {
            TestSession.current.timeOut(nanoseconds / 1e9, thread.getStackTrace(), message);
        }
    }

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
