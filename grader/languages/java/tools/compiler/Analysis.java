package rungrader;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;

/** One run of javac over some sources, up to typed syntax trees. */
final class Analysis {
    static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    private static final List<String> OPTIONS =
            List.of("-proc:none", "-implicit:none", "-g", "-parameters", "-nowarn", "-Xlint:none", "-Xmaxerrs", "5000");
    final JavacTask task;
    final Iterable<? extends CompilationUnitTree> units;
    final boolean hasSyntaxErrors;
    private final List<Source> sources;
    private final DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();

    /** Parses the sources, without checking names or types. */
    Analysis(JavaFileManager files, List<Source> sources) throws IOException {
        this.sources = sources;
        task = (JavacTask) JAVAC.getTask(Writer.nullWriter(), files, diagnostics, OPTIONS, null, sources);
        units = task.parse();
        hasSyntaxErrors = !errors().isEmpty();
    }

    /** Parses the sources and, unless they have syntax errors, checks their names and types. */
    static Analysis typed(JavaFileManager files, List<Source> sources) throws IOException {
        Analysis analysis = new Analysis(files, sources);
        if (!analysis.hasSyntaxErrors) {
            analysis.task.analyze();
        }
        return analysis;
    }

    /**
     * Redirects the sources' calls to the tools' deterministic and watched versions, and analyses them again. Returns
     * this analysis if nothing needs redirecting, or if the rewritten code does not compile.
     */
    Analysis rewritten(MemoryFileManager files, boolean forSuites) throws IOException {
        boolean hasChanged = false;
        for (CompilationUnitTree unit : units) {
            Source source = files.sourceOf(unit.getSourceFile());
            new SeedRewriter(trees()).scanFile(unit, source);
            if (forSuites) {
                new SuiteRewriter(trees()).scanFile(unit, source);
                new AuditRewriter(task, files.library.keySet()).scanFile(unit, source);
            }
            hasChanged |= source.applyEdits();
        }
        if (!hasChanged) {
            return this;
        }
        files.addToolsToClassPath();
        Analysis rewritten = typed(files, sources);
        return rewritten.errors().isEmpty() ? rewritten : this;
    }

    Trees trees() {
        return Trees.instance(task);
    }

    List<Diagnostic<? extends JavaFileObject>> errors() {
        List<Diagnostic<? extends JavaFileObject>> errors = new ArrayList<>();
        for (Diagnostic<? extends JavaFileObject> each : diagnostics.getDiagnostics()) {
            if (each.getKind() == Diagnostic.Kind.ERROR) {
                errors.add(each);
            }
        }
        return errors;
    }
}
