// What a request names is not in the student's code. The message says so in Java's terms.
package rungrader;

final class Missing extends Exception {
    Missing(String message) {
        super(message);
    }

    /** `wanted` is the declaration that would do, or null. */
    Missing(String name, String fault, String wanted) {
        super("`" + name + "` " + fault + "." + (wanted == null ? "" : " Write it as `" + wanted + "`."));
    }
}
