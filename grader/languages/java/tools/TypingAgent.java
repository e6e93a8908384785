// Gives `Typing` to a JVM that an assignment's own command starts.
package rungrader;

import java.io.FileDescriptor;
import java.io.FileInputStream;

public final class TypingAgent {
    private TypingAgent() {}

    public static void premain(String options) {
        System.setIn(new Typing(new FileInputStream(FileDescriptor.in)));
    }
}
