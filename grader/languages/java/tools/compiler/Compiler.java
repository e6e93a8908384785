package rungrader;

import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import static java.util.stream.Collectors.toList;

/** A server that compiles a submission or a suite in memory for each line of JSON. It never runs their code. */
public final class Compiler extends MemoryFileManager {
    private Compiler(StandardJavaFileManager platform) {
        super(platform);
    }

    /** Serves requests until standard input ends. */
    public static void main(String[] args) throws Exception {
        StandardJavaFileManager platform = Analysis.JAVAC.getStandardFileManager(null, Locale.ROOT, null);
        platform.setLocation(StandardLocation.SOURCE_PATH, List.of());
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("{}");
        for (String line; (line = requests.readLine()) != null; ) {
            try {
                System.out.println(Json.write(handle(Json.read(line), platform)));
            } catch (RuntimeException | VirtualMachineError error) {
                if (!(error instanceof VirtualMachineError || error.getCause() instanceof VirtualMachineError)) {
                    throw error;
                }
                System.out.println("{\"overwhelmed\":true}");
            }
        }
    }

    /** Performs one request, with the folders and jars of its `class_path`, and returns the reply. */
    private static Map<String, Object> handle(Map<String, Object> request, StandardJavaFileManager platform)
            throws Exception {
        List<File> classPath = new ArrayList<>();
        Json.strings(request, "class_path").forEach(path -> classPath.add(new File(path)));
        platform.setLocation(StandardLocation.CLASS_PATH, classPath);
        switch ((String) request.get("op")) {
            case "select tests":
                return new SuiteCompiler(platform).select(request);
            case "compile tests":
                return new SuiteCompiler(platform).compile(request);
            default:
                return new Compiler(platform).compile(request);
        }
    }

    /** Compiles the files of a submission that its entry and the request's `roots` need, and returns the reply. */
    private Map<String, Object> compile(Map<String, Object> request) throws Exception {
        hiddenInJars.addAll(Json.strings(request, "required"));
        add(request.get("files"), Source.Role.STUDENT);
        add(request.get("provided"), Source.Role.PROVIDED);
        index();
        boolean forSuites = (Boolean) request.get("for_suites");
        Source main = sources.get(0);
        Map<String, Object> reply = Json.object("package", main.inPackage, "classes", classes);
        String wanted = (String) request.get("class");
        ProvidedCopies copies = new ProvidedCopies(this, wanted);
        copies.removeFrom(sources); // First, as a copy says nothing about the package of the files beside it.
        SourceSelector.fillInPackages(sources, (String) request.get("package"));
        if (forSuites && !main.inPackage.equals(request.get("package"))) { // Tests name the package.
            SourceSelector.move(sources, main.inPackage, (String) request.get("package"));
            index();
        }
        copies.removeFrom(sources);
        reply.put("copies", copies.changed);

        boolean keepsName = main.topLevel.contains(wanted) || main.topLevel.isEmpty();
        String entry = main.qualify(keepsName ? wanted : main.topLevel.get(0));
        List<String> roots = Json.strings(request, "roots");
        SourceSelector selector = new SourceSelector(sources);
        boolean withEntry = (Boolean) request.get("with_entry");
        List<Source> needed = withEntry ? selector.neededBy(main, roots) : selector.declaring(roots, main);
        if (needed.isEmpty()) { // javac refuses to compile nothing.
            needed = add(Map.of(main.path, ""), Source.Role.PROVIDED);
        }
        reply.put("entry", entry);
        reply.put("defines_roots", roots.stream().allMatch(selector::defines));
        reply.put("files", needed.stream().filter(each -> !each.isProvided).map(each -> each.path).collect(toList()));

        BrokenImports imports = new BrokenImports(Analysis.typed(this, needed));
        Analysis analysis = imports.removeAll(this);
        if (analysis.errors().isEmpty()) {
            reply.putAll(new RuleScanner(analysis, entry).report()); // Before `generate`, which rewrites the trees.
            reply.put("symbols", new SymbolScanner(analysis, Set.of()).report());
            Analysis rewritten = analysis.rewritten(this, forSuites);
            boolean lacksAudit = rewritten == analysis && needed.stream().anyMatch(source -> source.needsAudit);
            reply.put("evades_audit", lacksAudit || needed.stream().anyMatch(source -> source.evadesAudit));
            analysis = rewritten;
            analysis.task.generate();
        }
        reply.put("removed_imports", imports.removed);
        reply.put("has_syntax_errors", analysis.hasSyntaxErrors);
        reply.put("errors", analysis.errors().stream().map(this::describe).collect(toList()));
        reply.put("provided", origins.keySet().stream().filter(name -> origins.get(name).isProvided).collect(toList()));
        return reply;
    }
}
