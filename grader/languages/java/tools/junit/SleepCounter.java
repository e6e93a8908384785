package rungrader;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Replaces `Thread.sleep` and counts the time asked for, which unlike wall time does not grow with the load. */
public final class SleepCounter {
    static final ThreadLocal<SleepCounter> OF_THREAD = ThreadLocal.withInitial(SleepCounter::new);
    // In nanoseconds: all earlier sleeps, and the start and length of the one that is going on.
    private long earlier;
    private long started = System.nanoTime();
    private long length;

    private SleepCounter() {}

    /** Replaces `unit.sleep(time)`. */
    public static void sleep(TimeUnit unit, long time) throws InterruptedException {
        long nanoseconds = unit.toNanos(time);
        if (nanoseconds > 0) {
            sleep(nanoseconds / 1_000_000, (int) (nanoseconds % 1_000_000));
        }
    }

    public static void sleep(long milliseconds) throws InterruptedException {
        sleep(milliseconds, 0);
    }

    /** Sleeps, and adds the time to the thread's total. */
    public static void sleep(long milliseconds, int nanoseconds) throws InterruptedException {
        SleepCounter own = OF_THREAD.get();
        own.begin(TimeUnit.MILLISECONDS.toNanos(milliseconds));
        try {
            Thread.sleep(milliseconds, nanoseconds);
        } finally {
            own.begin(0);
        }
    }

    public static void sleep(Duration time) throws InterruptedException {
        sleep(TimeUnit.NANOSECONDS, TimeUnit.NANOSECONDS.convert(time));
    }

    /** Returns the thread's total sleep, with the elapsed part of the current one. */
    synchronized long nanoseconds() {
        return earlier + Math.min(length, System.nanoTime() - started);
    }

    /** Adds the previous sleep to the total, and starts one of this length. */
    private synchronized void begin(long nanoseconds) {
        earlier = nanoseconds();
        started = System.nanoTime();
        length = Math.max(nanoseconds, 0);
    }
}
