import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import printing.Job;

/** A queue in an array, in which the first place follows the last. */
public class RingQueue implements JobQueue {
    public static final int DEFAULT_CAPACITY = 3;

    private final Job[] jobs;
    private int front;
    private int count;

    public RingQueue() {
        this(DEFAULT_CAPACITY);
    }

    public RingQueue(int capacity) {
        jobs = new Job[capacity];
    }

    @Override
    public int size() {
        return count;
    }

    @Override
    public boolean isFull() {
        return count == jobs.length;
    }

    @Override
    public void add(Job job) {
        if (isFull()) {
            throw new IllegalStateException("the queue is full");
        }
        jobs[place(count)] = job;
        count++;
    }

    @Override
    public Job remove() {
        if (count == 0) {
            throw new NoSuchElementException("the queue is empty");
        }
        Job job = jobs[front];
        jobs[front] = null;
        front = place(1);
        count--;
        return job;
    }

    @Override
    public List<Job> waiting() {
        List<Job> waiting = new ArrayList<>();
        for (int position = 0; position < count; position++) {
            waiting.add(jobs[place(position)]);
        }
        return waiting;
    }

    /** The index in the array of the job that has `position` others before it. */
    private int place(int position) {
        return (front + position) % jobs.length;
    }
}
