package rungrader;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;

/** Inserts calls of `Audit` where code defines `equals`, reads a file or lists a folder. */
final class AuditRewriter extends UnitScanner {
    /** The JDK's ways, among those that the screening allows, to read a file that an argument names. */
    private static final String READS_ARGUMENT = String.join("|",
            "java\\.io\\.(FileInputStream|FileReader|RandomAccessFile)\\.<init>",
            "(java\\.util\\.(Scanner|zip\\.ZipFile)|javax\\.swing\\.ImageIcon)\\.<init>",
            "java\\.nio\\.file\\.Files\\.(read.*|lines|new(Buffered|Input|Byte).*|copy|move|mismatch|create.*Link)",
            "java\\.nio\\.channels\\.\\w*FileChannel\\.open",
            "java\\.lang\\.Class(Loader)?\\.get(System)?Resource.*",
            "javax\\.imageio\\.ImageIO\\.(read|createImageInputStream)");
    private static final String READS_RECEIVER = "java\\.net\\.URL\\.(open.*|getContent)|java\\.io\\.File\\.renameTo";
    private static final String LISTS_ARGUMENT = "java\\.nio\\.file\\.Files\\.(list|newDirectoryStream)";
    private static final String WALKS_ARGUMENT = "java\\.nio\\.file\\.Files\\.(walk.*|find)";
    private static final String LISTS_RECEIVER = "java\\.io\\.File\\.list(Files)?";
    private static final String JUNIT = "(org\\.junit|junit|org\\.hamcrest)\\..*";
    private static final Set<String> PATH_TYPES =
            Set.of("java.lang.String", "java.io.File", "java.nio.file.Path", "java.net.URL");
    /** The classes that are neither among the sources nor in a jar. */
    private final Set<String> compiled;

    AuditRewriter(Analysis analysis, Set<String> compiled) {
        super(analysis);
        this.compiled = compiled;
    }

    /** Guards a student's `equals`. An overload counts too, as a test's `a.equals(b)` is bound to it. */
    @Override
    public Void visitMethod(MethodTree node, Void nothing) {
        if (source.role == Source.Role.STUDENT && node.getBody() != null && isEquals(currentElement())) {
            String other = node.getParameters().get(0).getName().toString();
            String guard = " if (rungrader.Audit.isBlind(this, " + other + ", this::equals)) return false; ";
            insert(start(node.getBody()) + 1, guard);
        }
        return super.visitMethod(node, nothing);
    }

    /** Returns whether a method is an `equals` that takes one object and answers yes or no. */
    private static boolean isEquals(Element element) {
        ExecutableElement method = (ExecutableElement) element;
        return method.getSimpleName().contentEquals("equals")
                && !isStatic(method)
                && method.getReturnType().toString().matches("boolean|java.lang.Boolean")
                && method.getParameters().size() == 1
                && !method.getParameters().get(0).asType().getKind().isPrimitive();
    }

    /** Passes the path in a call that reads a file or lists a folder through `Audit`. */
    @Override
    public Void visitMethodInvocation(MethodInvocationTree node, Void nothing) {
        Element method = element(node.getMethodSelect());
        wrapReadArguments(method, node.getArguments());
        String name = qualifiedName(method);
        ExpressionTree receiver = beforeDot(node.getMethodSelect());
        if (name.matches(LISTS_ARGUMENT)) {
            wrap(node.getArguments().get(0), "lists");
        } else if (name.matches(WALKS_ARGUMENT)) {
            wrap(node.getArguments().get(0), "walks");
        } else if (receiver != null && name.matches(READS_RECEIVER)) {
            wrap(receiver, "reads");
        } else if (receiver != null && name.matches(LISTS_RECEIVER)) {
            wrap(receiver, "lists");
        }
        return super.visitMethodInvocation(node, nothing);
    }

    /** Passes the path in a constructor that reads a file, like `new FileReader(path)`, through `Audit`. */
    @Override
    public Void visitNewClass(NewClassTree node, Void nothing) {
        if (node.getClassBody() == null) {
            wrapReadArguments(currentElement(), node.getArguments());
        } else if ((element(node.getIdentifier()) + ".<init>").matches(READS_ARGUMENT)) {
            node.getArguments().forEach(argument -> wrap(argument, "reads"));
        }
        return super.visitNewClass(node, nothing);
    }

    /**
     * Flags a reference to a method that reads a file, as it has no argument to wrap. Only one that throws is flagged:
     * it fits no interface of the JDK, so ordinary code has none.
     */
    @Override
    public Void visitMemberReference(MemberReferenceTree node, Void nothing) {
        Element method = currentElement();
        String name = qualifiedName(method);
        if (source.role == Source.Role.STUDENT && (name.matches(READS_ARGUMENT) || name.matches(READS_RECEIVER))) {
            source.evadesAudit |= !((ExecutableElement) method).getThrownTypes().isEmpty();
        }
        return super.visitMemberReference(node, nothing);
    }

    /** Wraps the arguments of a method that may read the files that they name. */
    private void wrapReadArguments(Element method, List<? extends ExpressionTree> arguments) {
        if (method != null && (qualifiedName(method).matches(READS_ARGUMENT) || isInJar(method))) {
            arguments.forEach(argument -> wrap(argument, "reads"));
        }
    }

    /** Returns whether a method is in a jar other than JUnit's. Such a method may read any path that it is given. */
    private boolean isInJar(Element method) {
        TypeElement owner = (TypeElement) method.getEnclosingElement();
        String name = elements.getBinaryName(owner).toString();
        boolean isFromSource = analysis.sourceDeclaring(owner) != null || compiled.contains(name);
        return !isInJdk(owner) && !isFromSource && !name.matches(JUNIT);
    }

    /** Passes an expression through a method of `Audit`, if it may be a path. */
    private void wrap(ExpressionTree path, String method) {
        boolean isWritten = isInSource(path) && !path.toString().equals("super");
        String typeName = String.valueOf(classOf(typeOf(path)));
        if (isWritten && PATH_TYPES.contains(typeName)) { // With the type spelled out, overloads are chosen as before.
            insert(start(path), "rungrader.Audit.<" + typeName + ">" + method + "(");
            insert(end(path), ")");
        }
    }

    /** Queues an insertion, and records that the source cannot be audited without it. */
    private void insert(int position, String text) {
        source.insert(position, text);
        source.needsAudit = true;
    }
}
