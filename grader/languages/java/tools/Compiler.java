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
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;

public final class Compiler extends ForwardingJavaFileManager<StandardJavaFileManager> {
    private final Map<String, String> classes = new TreeMap<>();
    private final List<String> providedClasses = new ArrayList<>();
    private final List<File> jars;
    private final List<Source> sources = new ArrayList<>();
    private final Map<URI, Source> byUri = new TreeMap<>();

    private Compiler(StandardJavaFileManager platform, List<File> jars) {
        super(platform);
        this.jars = jars;
    }

    /** The arguments are the provided jars. */
    public static void main(String[] args) throws Exception {
        StandardJavaFileManager platform = Analysis.JAVAC.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
        platform.setLocation(StandardLocation.SOURCE_PATH, List.of());
        List<File> jars = new ArrayList<>();
        for (String path : args) {
            jars.add(new File(path));
        }
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("{}");
        for (String line; (line = requests.readLine()) != null; ) {
            try {
                System.out.println(Json.write(new Compiler(platform, jars).compile(Json.read(line))));
            } catch (RuntimeException | VirtualMachineError error) {
                if (!(error instanceof VirtualMachineError || error.getCause() instanceof VirtualMachineError)) {
                    throw error;
                }
                System.out.println("{\"overwhelmed\":true}");
            }
        }
    }

    @SuppressWarnings("unchecked")
    private Map<String, Object> compile(Map<String, Object> request) throws Exception {
        fileManager.setLocation(StandardLocation.CLASS_PATH, jars); // Students' own code cannot name these tools.
        add((Map<String, String>) request.get("files"), false);
        add((Map<String, String>) request.get("provided"), true);
        Analysis parsed = new Analysis(this, sources);
        for (CompilationUnitTree unit : parsed.units) {
            sourceOf(unit.getSourceFile()).index(unit, parsed.trees().getSourcePositions());
        }
        Source main = sources.get(0);
        String declaredPackage = main.inPackage;
        String wanted = (String) request.get("class");
        Copies copies = new Copies(this, wanted);
        copies.removeFrom(sources); // First, as a copy says nothing about the package of the files beside it.
        Selection.fillInPackages(sources, (String) request.get("package"));
        copies.removeFrom(sources);

        String entry = main.topLevel.contains(wanted) || main.topLevel.isEmpty() ? wanted : main.topLevel.get(0);
        List<String> roots = (List<String>) request.get("roots");
        Selection selection = new Selection(sources);
        List<Source> needed = selection.neededBy(main, roots);

        Map<String, Object> reply = Json.object("package", declaredPackage, "entry", main.qualify(entry), "classes", classes);
        reply.put("provided", providedClasses);
        reply.put("copies", copies.removed);
        reply.put("files", needed.stream().filter(source -> !source.isProvided).map(source -> source.path).collect(Collectors.toList()));
        Analysis analysis = Analysis.typed(this, needed);
        BrokenImports imports = new BrokenImports();
        if (!analysis.errors().isEmpty() && !analysis.hasSyntaxErrors) {
            analysis = withoutBrokenImports(analysis, needed, imports);
        }
        if (analysis.errors().isEmpty()) {
            reply.putAll(facts(analysis, main.qualify(entry))); // Before `generate`, which rewrites the trees.
            if (!jars.isEmpty() && !roots.stream().allMatch(selection::defines)) { // Cases may call a jar directly.
                reply.put("reusable", false);
            }
            analysis = seeded(analysis, needed);
            analysis.task.generate();
        }
        reply.put("removed_imports", imports.removed);
        reply.put("has_syntax_errors", analysis.hasSyntaxErrors);
        reply.put("errors", errors(analysis));
        return reply;
    }

    private void add(Map<String, String> files, boolean isProvided) throws URISyntaxException {
        for (Map.Entry<String, String> file : files.entrySet()) {
            Source source = new Source(file.getKey(), file.getValue(), isProvided);
            sources.add(source);
            byUri.put(source.toUri(), source);
        }
    }

    private Analysis withoutBrokenImports(Analysis original, List<Source> needed, BrokenImports imports) throws IOException {
        for (CompilationUnitTree unit : original.units) {
            imports.removeFrom(sourceOf(unit.getSourceFile()), unit, original);
        }
        if (!imports.removedAny) {
            return original;
        }
        Analysis without = Analysis.typed(this, needed);
        return imports.mayBeNeeded(without) ? original : without;
    }

    private Map<String, Object> facts(Analysis analysis, String entry) {
        Facts facts = new Facts(analysis.task, entry);
        for (CompilationUnitTree unit : analysis.units) {
            facts.noteClasses(unit, sourceOf(unit.getSourceFile()));
        }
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
        List<File> withTools = new ArrayList<>(jars);
        withTools.add(0, new File(System.getProperty("java.class.path")));
        fileManager.setLocation(StandardLocation.CLASS_PATH, withTools);
        Analysis seeded = Analysis.typed(this, needed);
        return seeded.errors().isEmpty() ? seeded : original;
    }

    private Source sourceOf(JavaFileObject file) {
        return file == null ? sources.get(0) : byUri.get(file.toUri());
    }

    private List<Object> errors(Analysis analysis) {
        List<Object> errors = new ArrayList<>();
        for (Diagnostic<? extends JavaFileObject> each : analysis.errors()) {
            Source source = sourceOf(each.getSource());
            errors.add(List.of(source.path, each.getLineNumber(), each.getMessage(Locale.ROOT), source.isProvided));
        }
        return errors;
    }

    @Override
    public boolean contains(Location location, FileObject file) throws IOException {
        return file instanceof Source || super.contains(location, file);
    }

    @Override
    public JavaFileObject getJavaFileForOutput(Location location, String name, JavaFileObject.Kind kind, FileObject from) {
        if (from != null && byUri.get(from.toUri()).isProvided) {
            providedClasses.add(name);
        }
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
