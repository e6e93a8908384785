package rungrader;

import java.io.IOException;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;

/** Finds the files that a suite needs, and compiles them against the classes of the code under test. */
final class SuiteCompiler extends MemoryFileManager {
    private static final int MAX_ROUNDS = 12; // of repairs, each of which may break what used the part that it removed
    private static final String BACKUP_PATH = "(?i).*\\b(backups?|bak|old|copy)\\b.*";
    private final List<Object> errors = new ArrayList<>();
    private final Map<String, Integer> removed = new HashMap<>();
    private final Set<Integer> lost = new TreeSet<>();

    SuiteCompiler(StandardJavaFileManager platform) {
        super(platform);
    }

    /** Replies with the files of the suite that its `paths` lead to, and the classes of the code that they name. */
    Map<String, Object> select(Map<String, Object> request) throws IOException, URISyntaxException {
        List<Source> code = add(request.get("files"), Source.Role.STUDENT);
        code.addAll(add(request.get("provided"), Source.Role.PROVIDED));
        List<Source> suite = add(request.get("tests"), Source.Role.TEST);
        index();
        if ((Boolean) request.get("by_student")) {
            normalizeStudentTests(suite, (String) request.get("package"), (String) request.get("class"));
        }
        List<?> paths = (List<?>) request.get("paths");
        List<Source> tests = suite.stream().filter(source -> paths.contains(source.path)).collect(Collectors.toList());
        Set<String> testClasses = classesIn(tests);
        code.removeIf(source -> classesIn(List.of(source)).stream().anyMatch(testClasses::contains));
        Set<String> codeClasses = classesIn(code); // The tests must not test a copy of the solution beside them.
        suite.removeIf(source -> classesIn(List.of(source)).stream().anyMatch(codeClasses::contains));

        suite.addAll(code);
        Map<String, String> files = new TreeMap<>();
        List<Source> used = new ArrayList<>();
        for (Source source : new SourceSelector(suite).namedByTests(tests)) {
            if (source.role == Source.Role.TEST) {
                files.put(source.path, source.text);
            } else {
                used.add(source);
            }
        }
        return Json.object("files", files, "roots", classesIn(used));
    }

    /** Moves a student's tests into the assignment's package `home`, and drops old copies of the same class. */
    private void normalizeStudentTests(List<Source> suite, String home, String entry) throws IOException {
        for (Source source : suite) {
            boolean importsHome = source.imports.stream().anyMatch(name -> name.startsWith(home + "."));
            boolean isTest = source.imports.stream().anyMatch(name -> name.contains("junit."));
            if (source.topLevel.contains(entry) || isTest && !importsHome) {
                SourceSelector.move(suite, source.inPackage, home);
            }
        }
        index();
        suite.sort(Comparator.comparing((Source source) -> source.path.matches(BACKUP_PATH))
                .thenComparing(source -> -source.text.length()));
        Set<String> seen = new HashSet<>();
        suite.removeIf(source -> !source.topLevel.isEmpty() && !seen.add(source.qualify(source.topLevel.get(0))));
    }

    /** Returns the qualified names of the top-level classes in these sources. */
    private static Set<String> classesIn(List<Source> sources) {
        Set<String> names = new HashSet<>();
        sources.forEach(source -> source.topLevel.forEach(name -> names.add(source.qualify(name))));
        return names;
    }

    /** Compiles the tests. With `repairs` in the request, the parts that do not compile are removed first. */
    @SuppressWarnings("unchecked")
    Map<String, Object> compile(Map<String, Object> request) throws IOException, URISyntaxException {
        library.putAll((Map<String, String>) request.get("classes"));
        add(request.get("tests"), Source.Role.TEST);
        int rounds = (Boolean) request.get("repairs") ? MAX_ROUNDS : 0;
        Analysis analysis = Analysis.typed(this, sources);
        for (int round = 0; round < rounds && !analysis.errors().isEmpty(); round++) {
            repair(analysis);
            analysis = Analysis.typed(this, sources);
        }
        Map<String, String> files = new TreeMap<>();
        Map<String, Object> reply = Json.object("classes", classes, "files", files, "errors", errors, "lost", lost);
        if (analysis.errors().isEmpty()) {
            reply.put("symbols", new SymbolScanner(analysis, library.keySet()).report());
            analysis = analysis.rewritten(this, true);
            analysis.task.generate();
        }
        analysis.errors().forEach(error -> errors.add(describe(error)));
        origins.forEach((name, source) -> files.put(name, source.path));
        return reply;
    }

    /** Records each error of the analysis, and removes the code that has it from its source. */
    private void repair(Analysis analysis) {
        for (Diagnostic<? extends JavaFileObject> error : analysis.errors()) {
            Source source = Source.find(sources, error.getSource());
            int position = analysis.hasSyntaxErrors ? -1 : (int) error.getPosition();
            new SuiteRepairer(analysis, source, removed, lost).repair(position, errors.size());
            errors.add(describe(error));
        }
        sources.forEach(Source::applyEdits);
    }
}
