// Compiles one submission after another, in memory. It never runs their code: annotation processing is off.
package rungrader;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Writer;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

public final class Compiler extends ForwardingJavaFileManager<JavaFileManager> {
    private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    private static final List<String> OPTIONS = List.of("-proc:none", "-implicit:none", "-g", "-nowarn", "-Xlint:none");
    private final Map<String, String> classes = new TreeMap<>();
    private final List<Source> sources = new ArrayList<>();
    private final Map<URI, Source> byUri = new TreeMap<>();

    private Compiler(JavaFileManager platform) {
        super(platform);
    }

    public static void main(String[] args) throws Exception {
        StandardJavaFileManager platform = JAVAC.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
        platform.setLocation(StandardLocation.CLASS_PATH, List.of());
        platform.setLocation(StandardLocation.SOURCE_PATH, List.of());
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("{}");
        for (String line; (line = requests.readLine()) != null; ) {
            try {
                System.out.println(Json.write(new Compiler(platform).compile(Json.read(line))));
            } catch (RuntimeException | VirtualMachineError error) {
                if (!(error instanceof VirtualMachineError || error.getCause() instanceof VirtualMachineError)) {
                    throw error;
                }
                System.out.println("{\"overwhelmed\":true}");
            }
        }
    }

    private Map<String, Object> compile(Map<String, Object> request) throws Exception {
        for (Map.Entry<?, ?> file : ((Map<?, ?>) request.get("files")).entrySet()) {
            Source source = new Source((String) file.getKey(), (String) file.getValue());
            sources.add(source);
            byUri.put(source.toUri(), source);
        }
        for (CompilationUnitTree unit : task(sources, new DiagnosticCollector<>()).parse()) {
            sourceOf(unit.getSourceFile()).index(unit);
        }
        Source main = sources.get(0);
        String declaredPackage = main.inPackage;
        String wanted = (String) request.get("class");
        String entry = main.topLevel.contains(wanted) || main.topLevel.isEmpty() ? wanted : main.topLevel.get(0);
        List<Source> needed = new Selection(sources, (String) request.get("package")).neededBy(main, (List<?>) request.get("roots"));

        Map<String, Object> reply = Json.object("package", declaredPackage, "entry", main.qualify(entry), "classes", classes);
        List<String> paths = new ArrayList<>();
        needed.forEach(source -> paths.add(source.path));
        reply.put("files", paths);
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        JavacTask task = task(needed, diagnostics);
        Iterable<? extends CompilationUnitTree> units = task.parse();
        if (errors(diagnostics).isEmpty()) {
            task.analyze();
        }
        if (errors(diagnostics).isEmpty()) {
            Facts facts = new Facts(task, main.qualify(entry)); // Before `generate`, which rewrites the trees.
            for (CompilationUnitTree unit : units) {
                facts.read(unit, sourceOf(unit.getSourceFile()));
            }
            reply.putAll(facts.report());
            task.generate();
        }
        reply.put("errors", errors(diagnostics));
        return reply;
    }

    private JavacTask task(List<Source> files, DiagnosticCollector<JavaFileObject> diagnostics) {
        return (JavacTask) JAVAC.getTask(Writer.nullWriter(), this, diagnostics, OPTIONS, null, files);
    }

    private Source sourceOf(JavaFileObject file) {
        return file == null ? sources.get(0) : byUri.get(file.toUri());
    }

    private List<Object> errors(DiagnosticCollector<JavaFileObject> diagnostics) {
        List<Object> errors = new ArrayList<>();
        for (Diagnostic<? extends JavaFileObject> each : diagnostics.getDiagnostics()) {
            if (each.getKind() == Diagnostic.Kind.ERROR) {
                errors.add(List.of(sourceOf(each.getSource()).name, each.getLineNumber(), each.getMessage(Locale.ROOT)));
            }
        }
        return errors;
    }

    @Override
    public boolean contains(Location location, FileObject file) throws IOException {
        return file instanceof Source || super.contains(location, file);
    }

    @Override
    public JavaFileObject getJavaFileForOutput(Location location, String name, JavaFileObject.Kind kind, FileObject from) {
        return new SimpleJavaFileObject(URI.create("class:/output"), kind) {
            @Override
            public OutputStream openOutputStream() {
                return new ByteArrayOutputStream() {
                    @Override
                    public void close() {
                        classes.put(name, Base64.getEncoder().encodeToString(toByteArray()));
                    }
                };
            }
        };
    }
}
