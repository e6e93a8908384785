// The source of support/lib/printing.jar. After a change, run this in jar_source:
//     javac --release 11 -d classes printing/Job.java
//     jar --create --no-manifest --file ../support/lib/printing.jar -C classes printing
package printing;

/** A document that is to be printed. */
public final class Job {
    private final String name;
    private final int pages;

    public Job(String name, int pages) {
        this.name = name;
        this.pages = pages;
    }

    public String getName() {
        return name;
    }

    public int getPages() {
        return pages;
    }
}
