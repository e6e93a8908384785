// Stands where a part of a suite did not compile with the code under test. See `Repairs`.
package rungrader;

public final class Uncompiled extends Error {
    /** The first of this test. It fails the test even if that catches it. */
    static volatile Uncompiled first;
    final int number;

    private Uncompiled(int number) {
        this.number = number;
    }

    /** `number` is that of the compiler's error. */
    public static <T> T raise(int number) {
        Uncompiled error = new Uncompiled(number);
        if (first == null) {
            first = error;
        }
        throw error;
    }
}
