// Counts the sleep that each thread asks for, which unlike wall time does not grow with the machine's load. `SuiteCalls`
// points code at it.
package rungrader;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;

public final class Sleeps {
    private static final Map<Thread, Sleeps> BY_THREAD = Collections.synchronizedMap(new WeakHashMap<>());
    // In nanoseconds: all earlier sleeps, and the start and length of the one that is going on.
    private long earlier;
    private long started = System.nanoTime();
    private long length;

    private Sleeps() {}

    public interface InUnit {
        void sleep(long time) throws InterruptedException;
    }

    public static InUnit in(String unit) {
        return time -> sleepFor(TimeUnit.valueOf(unit).toNanos(time));
    }

    public static void sleep(long milliseconds) throws InterruptedException {
        sleep(milliseconds, 0);
    }

    public static void sleep(long milliseconds, int nanoseconds) throws InterruptedException {
        Sleeps own = of(Thread.currentThread());
        own.begin(TimeUnit.MILLISECONDS.toNanos(milliseconds));
        try {
            Thread.sleep(milliseconds, nanoseconds);
        } finally {
            own.begin(0);
        }
    }

    public static void sleep(Duration time) throws InterruptedException {
        sleepFor(TimeUnit.NANOSECONDS.convert(time));
    }

    private static void sleepFor(long nanoseconds) throws InterruptedException {
        if (nanoseconds > 0) {
            sleep(nanoseconds / 1_000_000, (int) (nanoseconds % 1_000_000));
        }
    }

    static Sleeps of(Thread thread) {
        return BY_THREAD.computeIfAbsent(thread, any -> new Sleeps());
    }

    synchronized long nanoseconds() {
        return earlier + Math.min(length, System.nanoTime() - started);
    }

    private synchronized void begin(long nanoseconds) {
        earlier = nanoseconds();
        started = System.nanoTime();
        length = Math.max(nanoseconds, 0);
    }
}
