// Ordinary uses of the system. Each topic prints the same wherever it runs.
import java.io.*;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.*;

public class Main {
    public static void main(String[] args) throws Exception {
        run(args[0]);
    }

    public static void run(String topics) throws Exception {
        for (String topic : topics.split(" ")) {
            runTopic(topic);
        }
    }

    static void runTopic(String topic) throws Exception {
        switch (topic) {
            case "files": files(); break;
            case "pipes": pipes(); break;
            case "signals": signals(); break;
            case "timers": timers(); break;
            case "subprocesses": subprocesses(); break;
            case "threads": threads(); break;
            case "resources": resources(); break;
            default: throw new IllegalArgumentException(topic);
        }
    }

    static void files() throws IOException {
        Path note = Files.createDirectories(Path.of("notes/old")).resolve("a.txt");
        Files.writeString(note, "one\ntwo\n");
        Files.setPosixFilePermissions(note, PosixFilePermissions.fromString("rw-r-----"));
        Files.setLastModifiedTime(note, FileTime.fromMillis(2_000_000));
        System.out.println(PosixFilePermissions.toString(Files.getPosixFilePermissions(note)));
        System.out.println(Files.getLastModifiedTime(note).toMillis());
        Path moved = Files.move(note, Path.of("b.txt"));
        System.out.println(Files.readAllLines(moved) + " " + Files.exists(note));
        File temporary = File.createTempFile("note", ".txt");
        try (RandomAccessFile file = new RandomAccessFile(temporary, "rw")) {
            file.getChannel().lock();
            file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 4).putInt(42);
            System.out.println(file.readInt());
        }
        System.out.println(temporary.delete());
    }

    static void pipes() throws Exception {
        System.out.println(new Scanner(System.in).nextLine());
        List<Process> stages = ProcessBuilder.startPipeline(
            List.of(new ProcessBuilder("echo", "a"), new ProcessBuilder("cat"), new ProcessBuilder("tr", "a", "b")));
        System.out.println(new String(stages.get(2).getInputStream().readAllBytes()));
    }

    static void signals() throws Exception {
        Process child = new ProcessBuilder("sleep", "20").start();
        child.destroy();
        System.out.println(child.waitFor());
        System.out.println(new ProcessBuilder("sleep", "20").start().destroyForcibly().waitFor());
        try {
            System.out.println(((String) null).length()); // The JVM finds this through SIGSEGV.
        } catch (NullPointerException expected) {
            System.out.println("null");
        }
    }

    static void timers() throws Exception {
        ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
        System.out.println(clock.schedule(() -> "rang", 50, TimeUnit.MILLISECONDS).get());
        clock.shutdown();
        long start = System.nanoTime();
        Thread.sleep(50);
        System.out.println(System.nanoTime() - start >= 40_000_000);
    }

    static void subprocesses() throws Exception {
        System.out.println(new ProcessBuilder("sh", "-c", "exit 7").start().waitFor());
        Process sort = new ProcessBuilder("sort").start();
        try (Writer input = new OutputStreamWriter(sort.getOutputStream())) {
            input.write("b\na\n");
        }
        System.out.println(new String(sort.getInputStream().readAllBytes()));
    }

    static void threads() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(8);
        System.out.println(CompletableFuture.supplyAsync(() -> 6, pool).thenApplyAsync(n -> n * 7, pool).get());
        pool.shutdown();
        for (int count = 0; count < 100; count++) {
            Thread worker = new Thread();
            worker.start();
            worker.join();
        }
        System.out.println(IntStream.range(0, 1000).parallel().sum());
    }

    static void resources() {
        System.out.println(new byte[50 << 20].length + " " + UUID.randomUUID().version());
        System.out.println(java.time.Instant.EPOCH.atZone(java.time.ZoneId.of("Asia/Tokyo")));
        System.out.println(Runtime.getRuntime().availableProcessors() > 0);
    }
}
