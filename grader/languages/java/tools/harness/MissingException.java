package rungrader;

/** Thrown when the student's code lacks what a request names. The message says so in Java's terms. */
final class MissingException extends Exception {
    MissingException(String message) {
        super(message);
    }

    /** `wanted` is the declaration that would do, or null. */
    MissingException(String name, String fault, String wanted) {
        super("`" + name + "` " + fault + "." + (wanted == null ? "" : " Write it as `" + wanted + "`."));
    }
}
