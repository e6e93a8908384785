package rungrader;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** A program's standard input in a dialogue: whenever it runs out, the grader is asked for a line. */
final class DialogueInput extends InputStream {
    private final Channel channel;
    private InputStream line = InputStream.nullInputStream();

    DialogueInput(Channel channel) {
        this.channel = channel;
    }

    @Override
    public synchronized int read(byte[] buffer, int offset, int length) throws IOException {
        if (line.available() == 0) {
            channel.send(Json.object("reading", true));
            String typed = (String) channel.receive().get("typed");
            line = new ByteArrayInputStream(typed.getBytes(StandardCharsets.UTF_8));
        }
        return line.read(buffer, offset, length);
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }
}
