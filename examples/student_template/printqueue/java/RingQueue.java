import java.util.List;
import printing.Job;

public class RingQueue implements JobQueue {
    public static final int DEFAULT_CAPACITY = 3;

    public RingQueue() {
        this(DEFAULT_CAPACITY);
    }

    public RingQueue(int capacity) {
    }

    @Override
    public int size() {
        throw new UnsupportedOperationException("not written yet");
    }

    @Override
    public boolean isFull() {
        throw new UnsupportedOperationException("not written yet");
    }

    @Override
    public void add(Job job) {
        throw new UnsupportedOperationException("not written yet");
    }

    @Override
    public Job remove() {
        throw new UnsupportedOperationException("not written yet");
    }

    @Override
    public List<Job> waiting() {
        throw new UnsupportedOperationException("not written yet");
    }
}
