package rungrader;

import java.net.URL;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * Watches for the two ways in which code that passes the screening could still fake a pass: an `equals` that accepts
 * anything, and reading the file that has a test's answer. On the reference, it shows which files a suite needs.
 * `AuditRewriter` inserts the calls of its public methods.
 */
public final class Audit {
    private static final int MAX_LISTED = 1000;
    private static final String WORKING_FOLDER = text(System.getProperty("user.dir"));
    private static volatile Audit current; // null in a JVM that runs no suite
    private final CaseLoader loader;
    /** The reference's classes whose objects have fields. Null in a plain run, which only watches. */
    private final Collection<?> stateful;
    private final Map<List<Class<?>>, Boolean> acceptsDecoysByClasses = new ConcurrentHashMap<>();
    private final Set<String> blind = new ConcurrentSkipListSet<>();
    private final Set<String> readByCode = new ConcurrentSkipListSet<>();
    private final Set<String> readByTests = new ConcurrentSkipListSet<>();
    private final Set<String> listed = new ConcurrentSkipListSet<>();
    private final ThreadLocal<Boolean> isProbing = new ThreadLocal<>();
    private volatile boolean hasCompared;

    public interface Equals<T> {
        boolean test(T other) throws Throwable;
    }

    private Audit(CaseLoader loader, Collection<?> stateful) {
        this.loader = loader;
        this.stateful = stateful;
    }

    /** Starts to watch a test. `stateful` is null in a plain run, or else has the reference's classes with fields. */
    static void begin(CaseLoader loader, Collection<?> stateful) {
        current = new Audit(loader, stateful);
    }

    /** Returns what the current test has done, as members of a reply. */
    static Map<String, Object> report() {
        Audit seen = current;
        return Json.object("has_compared", seen.hasCompared, "blind", seen.blind,
                "read_by_code", seen.readByCode, "read_by_tests", seen.readByTests, "listed", seen.listed);
    }

    /** Returns whether `equals` accepts every decoy for `other`, and so compares nothing. False in a plain run. */
    public static <T> boolean isBlind(Object self, T other, Equals<T> equals) {
        Audit audit = current;
        if (audit == null || other == self || other == null) {
            return false;
        }
        if (!audit.hasCompared) { // Reading is cheaper than writing, and `equals` may be called millions of times.
            audit.hasCompared = true;
        }
        return audit.stateful != null && audit.isProbing.get() == null && audit.probe(self, other, equals);
    }

    /** Returns whether `equals` accepts all decoys, and records it if so. Each pair of classes is tried only once. */
    private <T> boolean probe(Object self, T other, Equals<T> equals) {
        List<Class<?>> pair = List.of(self.getClass(), other.getClass());
        if (!acceptsDecoysByClasses.containsKey(pair)) {
            isProbing.set(true);
            acceptsDecoysByClasses.put(pair, acceptsDecoys(other, equals));
            isProbing.remove();
        }
        if (acceptsDecoysByClasses.get(pair)) {
            blind.add(self.getClass().getName());
        }
        return acceptsDecoysByClasses.get(pair);
    }

    /** Returns whether `equals` says yes to every object that is made to differ from `other`. */
    @SuppressWarnings("unchecked")
    private <T> boolean acceptsDecoys(T other, Equals<T> equals) {
        try {
            for (Object decoy : new Decoys(loader, stateful).of(other)) {
                if (!equals.test((T) decoy)) {
                    return false;
                }
            }
            return true;
        } catch (Throwable comparedIt) {
            return false;
        }
    }

    /** Notes who is about to read `path`, and returns it. */
    public static <T> T reads(T path) {
        Audit audit = current;
        if (audit != null && path != null && audit.loader.mayBeData(text(path))) {
            audit.readsOfCaller().add(relative(path));
        }
        return path;
    }

    /** Notes that the entries of `folder` are about to be listed, and returns it. */
    public static <T> T lists(T folder) {
        return recordListing(folder, "");
    }

    /** Notes that all below `folder` is about to be listed, and returns it. */
    public static <T> T walks(T folder) {
        return recordListing(folder, "/**");
    }

    /** Notes a listed folder, with `ending` after its path, and returns the folder. */
    private static <T> T recordListing(T folder, String ending) {
        Audit audit = current;
        if (audit != null && folder != null && audit.listed.size() < MAX_LISTED) {
            audit.listed.add(relative(folder) + ending);
        }
        return folder;
    }

    /** Returns the tests' or the code's set of reads, by which of them is nearest on the stack. */
    private Set<String> readsOfCaller() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (loader.isTests(frame) || loader.isStudents(frame)) {
                return loader.isTests(frame) ? readByTests : readByCode;
            }
        }
        return readByCode;
    }

    /** Returns a path, file or URL as text with forward slashes. */
    private static String text(Object path) {
        return (path instanceof URL ? ((URL) path).getPath() : path.toString()).replace('\\', '/');
    }

    /** Returns the path relative to the working folder, or unchanged if it lies outside. */
    private static String relative(Object path) {
        String text = text(path);
        int start = text.lastIndexOf(WORKING_FOLDER);
        return start < 0 ? text : "." + text.substring(start + WORKING_FOLDER.length());
    }
}
