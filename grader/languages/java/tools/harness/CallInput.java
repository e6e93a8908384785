package rungrader;

import java.io.ByteArrayInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;

/** Standard input during calls. Each call's text follows what the earlier calls of the case have left unread. */
interface CallInput {
    String FILE = "../stdin";

    /** Returns the stream for `System.in`. It is one object throughout a case, and closing it does nothing. */
    InputStream stream();

    /** Appends text to what is still unread. */
    void type(byte[] text) throws IOException;

    /** For code that knows only `System.in`. It changes no file, so its JVM can be used again. */
    final class Buffered extends ByteArrayInputStream implements CallInput {
        private final InputStream lines = new LineInput(this) {
            @Override
            public void close() {}
        };

        Buffered() {
            super(new byte[0]);
        }

        @Override
        public InputStream stream() {
            return lines;
        }

        @Override
        public synchronized void type(byte[] text) {
            buf = Arrays.copyOf(buf, count + text.length);
            System.arraycopy(text, 0, buf, count, text.length);
            count = buf.length;
        }
    }

    /** For code that may read the descriptor itself, which the harness has pointed at `FILE`. */
    final class InFile extends LineInput implements CallInput {
        private final OutputStream file = new FileOutputStream(FILE, true);

        InFile() throws IOException {
            super(new FileInputStream(FileDescriptor.in));
        }

        @Override
        public InputStream stream() {
            return this;
        }

        @Override
        public void type(byte[] text) throws IOException {
            file.write(text);
        }

        @Override
        public void close() {}
    }
}
