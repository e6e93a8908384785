import java.util.List;
import printing.Job;

/** The jobs that wait for a printer. The one that came first leaves first. */
public interface JobQueue {
    /** The number of jobs that wait. */
    int size();

    boolean isFull();

    /** Adds a job at the back. If there is no room, throws an IllegalStateException with "full" in its message. */
    void add(Job job);

    /** Takes the job at the front. If there is none, throws a NoSuchElementException. */
    Job remove();

    /** A new list of the jobs, from front to back. */
    List<Job> waiting();
}
