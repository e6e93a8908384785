package rungrader;

import java.io.BufferedInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;

/**
 * Standard input that is all there already, but reaches a Scanner or a BufferedReader a line at a time, as if typed.
 * Otherwise the first of them would buffer it all. Any other reader gets as much as it asks for.
 */
public class LineInput extends BufferedInputStream {
    private static final Set<String> READERS_OF_LINES = Set.of("java.util.Scanner", "java.io.BufferedReader");
    private static final Set<String> DECODERS =
        Set.of("java.io.Reader", "java.io.InputStreamReader", "sun.nio.cs.StreamDecoder");
    private byte[] lastBuffer; // A reader has one for life, so it is looked for only once.
    private boolean wantsLines;
    /** A reader asks whether there is more straight after each read, and goes on if so. */
    private boolean hasJustEndedLine;

    LineInput(InputStream source) {
        super(source, 1 << 16);
    }

    /** Installs this as standard input, as a Java agent in a JVM that an assignment's own command starts. */
    public static void premain(String options) {
        System.setIn(new LineInput(new FileInputStream(FileDescriptor.in)));
    }

    /** Reads at most one line for a Scanner or a BufferedReader, and as usual for any other caller. */
    @Override
    public synchronized int read(byte[] buffer, int offset, int length) throws IOException {
        if (buffer != lastBuffer) {
            lastBuffer = buffer;
            wantsLines = isCalledForLines();
        }
        hasJustEndedLine = false;
        if (!wantsLines || length == 0) {
            return super.read(buffer, offset, length);
        }
        int first = super.read();
        if (first < 0) {
            return -1;
        }
        int start = --pos;
        int end = Math.min(count, start + length);
        while (pos < end && !hasJustEndedLine) {
            hasJustEndedLine = buf[pos++] == '\n';
        }
        System.arraycopy(buf, start, buffer, offset, pos - start);
        return pos - start;
    }

    /** Says that there is nothing more just after a line, so that a reader does not go on to the next. */
    @Override
    public synchronized int available() throws IOException {
        if (hasJustEndedLine) {
            hasJustEndedLine = false;
            return 0;
        }
        return pos < count && wantsLines ? count - pos : super.available();
    }

    /** Returns whether the caller is a Scanner or a BufferedReader, with nothing but the JDK's decoder in between. */
    private static boolean isCalledForLines() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            String name = frame.getClassName();
            if (READERS_OF_LINES.contains(name)) {
                return true;
            }
            if (!name.startsWith("rungrader.") && !DECODERS.contains(name)) {
                return false;
            }
        }
        return false;
    }
}
