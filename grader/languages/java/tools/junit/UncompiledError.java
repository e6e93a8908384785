package rungrader;

/** Thrown in place of a part of a suite that did not compile with the tested code. See `SuiteRepairer`. */
public final class UncompiledError extends Error {
    /** The first of this test. It fails the test even if that catches it. */
    static volatile UncompiledError first;
    final int number;

    private UncompiledError(int number) {
        this.number = number;
    }

    /** Throws for the compiler's error with this number. The result type lets the call replace any expression. */
    public static <T> T raise(int number) {
        UncompiledError error = new UncompiledError(number);
        if (first == null) {
            first = error;
        }
        throw error;
    }
}
