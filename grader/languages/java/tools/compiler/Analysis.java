package rungrader;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.io.Writer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.lang.model.element.Element;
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
    final Trees trees;
    final List<Source> sources;
    final boolean hasSyntaxErrors;
    private final DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    private final Map<Element, Source> sourceByTopLevelClass = new HashMap<>();

    /** Parses the sources, without checking names or types, and gives each its new syntax tree. */
    Analysis(JavaFileManager files, List<Source> sources) throws IOException {
        this.sources = sources;
        task = (JavacTask) JAVAC.getTask(Writer.nullWriter(), files, diagnostics, OPTIONS, null, sources);
        trees = Trees.instance(task);
        for (CompilationUnitTree unit : task.parse()) {
            Source.find(sources, unit.getSourceFile()).unit = unit;
        }
        hasSyntaxErrors = !errors().isEmpty();
    }

    /** Parses the sources and, unless they have syntax errors, checks their names and types. */
    static Analysis typed(JavaFileManager files, List<Source> sources) throws IOException {
        Analysis analysis = new Analysis(files, sources);
        if (!analysis.hasSyntaxErrors) {
            analysis.task.analyze();
            sources.forEach(analysis::registerClasses);
        }
        return analysis;
    }

    /** Records the top-level classes of a source, for `sourceDeclaring`. */
    private void registerClasses(Source source) {
        for (Tree type : source.unit.getTypeDecls()) {
            if (type instanceof ClassTree) {
                sourceByTopLevelClass.put(trees.getElement(new TreePath(new TreePath(source.unit), type)), source);
            }
        }
    }

    /** Returns the source that declares a class or a member, or null for one of the JDK or of the class path. */
    Source sourceDeclaring(Element element) {
        if (element == null) {
            return null;
        }
        Source source = sourceByTopLevelClass.get(element);
        return source == null ? sourceDeclaring(element.getEnclosingElement()) : source;
    }

    /**
     * Redirects the sources' calls to the tools' deterministic and watched versions, and analyses them again. Returns
     * this analysis if nothing needs redirecting, or if the rewritten code does not compile.
     */
    Analysis rewritten(MemoryFileManager files, boolean forSuites) throws IOException {
        new CallRedirector(this, forSuites).scanAll();
        if (forSuites) {
            new AuditRewriter(this, files.library.keySet()).scanAll();
        }
        boolean hasChanged = false;
        for (Source source : sources) {
            hasChanged |= source.applyEdits();
        }
        if (!hasChanged) {
            return this;
        }
        files.addToolsToClassPath();
        Analysis rewritten = typed(files, sources);
        return rewritten.errors().isEmpty() ? rewritten : this;
    }

    List<Diagnostic<? extends JavaFileObject>> errors() {
        return diagnostics.getDiagnostics().stream()
                .filter(each -> each.getKind() == Diagnostic.Kind.ERROR)
                .collect(Collectors.toList());
    }
}
