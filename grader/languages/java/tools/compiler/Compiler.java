package rungrader;

import com.sun.source.tree.CompilationUnitTree;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;

/** A server that compiles a submission or a suite in memory for each line of JSON. It never runs their code. */
public final class Compiler extends MemoryFileManager {
    private final List<File> jars;

    private Compiler(StandardJavaFileManager platform, List<File> jars) {
        super(platform);
        this.jars = jars;
    }

    /** Serves requests until standard input ends. The arguments are the jars that a submission may use. */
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
                System.out.println(Json.write(handle(Json.read(line), platform, jars)));
            } catch (RuntimeException | VirtualMachineError error) {
                if (!(error instanceof VirtualMachineError || error.getCause() instanceof VirtualMachineError)) {
                    throw error;
                }
                System.out.println("{\"overwhelmed\":true}");
            }
        }
    }

    private static Map<String, Object> handle(Map<String, Object> request, StandardJavaFileManager platform, List<File> jars)
            throws Exception {
        switch ((String) request.get("op")) {
            case "select tests":
                return new SuiteCompiler(platform).select(request);
            case "compile tests":
                return new SuiteCompiler(platform).compile(request);
            default:
                return new Compiler(platform, jars).compile(request);
        }
    }

    /** Compiles the files of a submission that its entry and the request's `roots` need, and returns the reply. */
    @SuppressWarnings("unchecked")
    private Map<String, Object> compile(Map<String, Object> request) throws Exception {
        fileManager.setLocation(StandardLocation.CLASS_PATH, jars);
        hiddenInJars.addAll((List<String>) request.get("required"));
        add(request.get("files"), Source.Role.STUDENT);
        add(request.get("provided"), Source.Role.PROVIDED);
        index();
        boolean forSuites = (Boolean) request.get("for_suites");
        Source main = sources.get(0);
        String declaredPackage = main.inPackage;
        String wanted = (String) request.get("class");
        ProvidedCopies copies = new ProvidedCopies(this, wanted);
        copies.removeFrom(sources); // First, as a copy says nothing about the package of the files beside it.
        SourceSelector.fillInPackages(sources, (String) request.get("package"));
        if (forSuites && !main.inPackage.equals(request.get("package"))) { // Tests name the package.
            SourceSelector.move(sources, main.inPackage, (String) request.get("package"));
            index();
        }
        copies.removeFrom(sources);

        String entry = main.topLevel.contains(wanted) || main.topLevel.isEmpty() ? wanted : main.topLevel.get(0);
        List<String> roots = (List<String>) request.get("roots");
        SourceSelector selection = new SourceSelector(sources);
        List<Source> needed = (Boolean) request.get("with_entry") ? selection.neededBy(main, roots) : selection.declaring(roots, main);
        if (needed.isEmpty()) { // javac refuses to compile nothing.
            needed = add(Map.of(main.path, ""), Source.Role.PROVIDED);
        }

        Map<String, Object> reply = Json.object("package", declaredPackage, "entry", main.qualify(entry), "classes", classes);
        reply.put("copies", copies.removed);
        Stream<Source> studentFiles = needed.stream().filter(source -> !source.isProvided);
        reply.put("files", studentFiles.map(source -> source.path).collect(Collectors.toList()));
        Analysis analysis = Analysis.typed(this, needed);
        BrokenImports imports = new BrokenImports();
        if (!analysis.errors().isEmpty() && !analysis.hasSyntaxErrors) {
            analysis = withoutBrokenImports(analysis, needed, imports);
        }
        if (analysis.errors().isEmpty()) {
            reply.putAll(scanForRules(analysis, main.qualify(entry))); // Before `generate`, which rewrites the trees.
            if (!jars.isEmpty() && !roots.stream().allMatch(selection::defines)) { // Cases may call a jar directly.
                reply.put("reusable", false);
            }
            Analysis original = analysis;
            analysis = original.rewritten(this, forSuites);
            boolean isRewritten = analysis != original;
            reply.put("evades_audit", needed.stream().anyMatch(source -> source.evadesAudit || (source.needsAudit && !isRewritten)));
            analysis.task.generate();
        }
        reply.put("removed_imports", imports.removed);
        reply.put("has_syntax_errors", analysis.hasSyntaxErrors);
        reply.put("errors", analysis.errors().stream().map(this::describe).collect(Collectors.toList()));
        reply.put("provided", origins.keySet().stream().filter(name -> origins.get(name).isProvided).collect(Collectors.toList()));
        return reply;
    }

    /** Removes unused imports that do not compile, and analyses again. Returns `original` if that cannot help. */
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

    /** Returns the part of the reply that source rules need, and whether the code may share a JVM. */
    private Map<String, Object> scanForRules(Analysis analysis, String entry) {
        RuleScanner scanner = new RuleScanner(analysis.task, entry);
        for (CompilationUnitTree unit : analysis.units) {
            scanner.registerClasses(unit, sourceOf(unit.getSourceFile()));
        }
        for (CompilationUnitTree unit : analysis.units) {
            scanner.scanFile(unit, sourceOf(unit.getSourceFile()));
        }
        return scanner.report();
    }
}
