package rungrader;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** A program's standard input in a dialogue: whenever it runs out, the grader is asked for a line. */
final class DialogueInput extends InputStream {
    private static final byte[] READING = "{\"reading\":true}\n".getBytes(StandardCharsets.US_ASCII);
    private final BufferedReader requests;
    private final OutputStream replies;
    private byte[] line = new byte[0];
    private int position;

    DialogueInput(FileDescriptor fromGrader, FileDescriptor toGrader) {
        requests = new BufferedReader(new InputStreamReader(new FileInputStream(fromGrader), StandardCharsets.UTF_8));
        replies = new FileOutputStream(toGrader);
    }

    @Override
    public synchronized int read(byte[] buffer, int offset, int length) throws IOException {
        if (position == line.length) {
            replies.write(READING);
            String answer = requests.readLine();
            if (answer == null) { // The dialogue is over.
                Runtime.getRuntime().halt(0);
            }
            line = ((String) Json.read(answer).get("typed")).getBytes(StandardCharsets.UTF_8);
            position = 0;
        }
        int taken = Math.min(length, line.length - position);
        System.arraycopy(line, position, buffer, offset, taken);
        position += taken;
        return line.length == 0 ? -1 : taken;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }
}
