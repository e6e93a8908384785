package rungrader;

import java.io.FileDescriptor;
import java.io.FileInputStream;

/** A Java agent that installs `LineInput` in a JVM that an assignment's own command starts. */
public final class LineInputAgent {
    private LineInputAgent() {}

    public static void premain(String options) {
        System.setIn(new LineInput(new FileInputStream(FileDescriptor.in)));
    }
}
