// Compiles one submission after another, in memory. It never runs their code: annotation processing is off.
package rungrader;

import com.sun.source.tree.CompilationUnitTree;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import javax.tools.Diagnostic;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;

public final class Compiler extends ForwardingJavaFileManager<StandardJavaFileManager> {
    private final Map<String, String> classes = new TreeMap<>();
    private final List<Source> sources = new ArrayList<>();
    private final Map<URI, Source> byUri = new TreeMap<>();

    private Compiler(StandardJavaFileManager platform) {
        super(platform);
    }

    public static void main(String[] args) throws Exception {
        StandardJavaFileManager platform = Analysis.JAVAC.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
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
        fileManager.setLocation(StandardLocation.CLASS_PATH, List.of()); // Students' own code cannot name these tools.
        for (Map.Entry<?, ?> file : ((Map<?, ?>) request.get("files")).entrySet()) {
            Source source = new Source((String) file.getKey(), (String) file.getValue());
            sources.add(source);
            byUri.put(source.toUri(), source);
        }
        for (CompilationUnitTree unit : new Analysis(this, sources).units) {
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
        Analysis analysis = Analysis.typed(this, needed);
        BrokenImports imports = new BrokenImports();
        if (!analysis.errors().isEmpty() && !analysis.hasSyntaxErrors) {
            analysis = withoutBrokenImports(analysis, needed, imports);
        }
        if (analysis.errors().isEmpty()) {
            reply.putAll(facts(analysis, main.qualify(entry))); // Before `generate`, which rewrites the trees.
            analysis = seeded(analysis, needed);
            analysis.task.generate();
        }
        reply.put("removed_imports", imports.removed);
        reply.put("errors", errors(analysis));
        return reply;
    }

    private Analysis withoutBrokenImports(Analysis original, List<Source> needed, BrokenImports imports) throws IOException {
        for (CompilationUnitTree unit : original.units) {
            imports.removeFrom(sourceOf(unit.getSourceFile()), unit, original);
        }
        if (imports.removed.isEmpty()) {
            return original;
        }
        Analysis without = Analysis.typed(this, needed);
        return imports.mayBeNeeded(without) ? original : without;
    }

    private Map<String, Object> facts(Analysis analysis, String entry) {
        Facts facts = new Facts(analysis.task, entry);
        for (CompilationUnitTree unit : analysis.units) {
            facts.read(unit, sourceOf(unit.getSourceFile()));
        }
        return facts.report();
    }

    /** The same code with fixed seeds. If that does not compile, the student's code is run as it is. */
    private Analysis seeded(Analysis original, List<Source> needed) throws IOException {
        boolean rewritten = false;
        for (CompilationUnitTree unit : original.units) {
            rewritten |= Seeding.rewrite(sourceOf(unit.getSourceFile()), unit, original.trees());
        }
        if (!rewritten) {
            return original;
        }
        fileManager.setLocation(StandardLocation.CLASS_PATH, List.of(new File(System.getProperty("java.class.path"))));
        Analysis seeded = Analysis.typed(this, needed);
        return seeded.errors().isEmpty() ? seeded : original;
    }

    private Source sourceOf(JavaFileObject file) {
        return file == null ? sources.get(0) : byUri.get(file.toUri());
    }

    private List<Object> errors(Analysis analysis) {
        List<Object> errors = new ArrayList<>();
        for (Diagnostic<? extends JavaFileObject> each : analysis.errors()) {
            errors.add(List.of(sourceOf(each.getSource()).name, each.getLineNumber(), each.getMessage(Locale.ROOT)));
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
