package rungrader;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.Trees;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;

/** Inserts calls of `Audit` where code defines `equals`, reads a file or lists a folder. */
final class AuditRewriter extends UnitScanner {
    /** The JDK's ways, among those that the screening allows, to get at the content of a file that an argument names. */
    private static final Pattern READS_ARGUMENT = Pattern.compile(String.join("|",
            "java\\.io\\.(FileInputStream|FileReader|RandomAccessFile)\\.<init>",
            "(java\\.util\\.(Scanner|zip\\.ZipFile)|javax\\.swing\\.ImageIcon)\\.<init>",
            "java\\.nio\\.file\\.Files\\.(read.*|lines|new(Buffered|Input|Byte).*|copy|move|mismatch|create.*Link)",
            "java\\.nio\\.channels\\.\\w*FileChannel\\.open",
            "java\\.lang\\.Class(Loader)?\\.get(System)?Resource.*",
            "javax\\.imageio\\.ImageIO\\.(read|createImageInputStream)"));
    private static final Pattern READS_RECEIVER = Pattern.compile("java\\.net\\.URL\\.(open.*|getContent)|java\\.io\\.File\\.renameTo");
    private static final Pattern LISTS_ARGUMENT = Pattern.compile("java\\.nio\\.file\\.Files\\.(list|newDirectoryStream)");
    private static final Pattern WALKS_ARGUMENT = Pattern.compile("java\\.nio\\.file\\.Files\\.(walk.*|find)");
    private static final Pattern LISTS_RECEIVER = Pattern.compile("java\\.io\\.File\\.list(Files)?");
    private static final Pattern JUNIT = Pattern.compile("(org\\.junit|junit|org\\.hamcrest)\\..*");
    private static final Set<String> PATH_TYPES = ReuseChecker.words("java.lang.String java.io.File java.nio.file.Path java.net.URL");
    private final Elements elements;
    private final Types types;
    /** The classes that are neither among the sources nor in a jar. */
    private final Set<String> compiled;

    AuditRewriter(JavacTask task, Set<String> compiled) {
        super(Trees.instance(task));
        elements = task.getElements();
        types = task.getTypes();
        this.compiled = compiled;
    }

    /** Guards a student's `equals`. An overload counts too, as a test's `a.equals(b)` is bound to it. */
    @Override
    public Void visitMethod(MethodTree node, Void nothing) {
        if (source.role == Source.Role.STUDENT && node.getBody() != null && isEquals(currentElement())) {
            String other = node.getParameters().get(0).getName().toString();
            insert(start(node.getBody()) + 1, " if (rungrader.Audit.isBlind(this, " + other + ", this::equals)) return false; ");
        }
        return super.visitMethod(node, nothing);
    }

    private static boolean isEquals(Element element) {
        ExecutableElement method = (ExecutableElement) element;
        return method.getSimpleName().contentEquals("equals")
                && !method.getModifiers().contains(Modifier.STATIC)
                && method.getReturnType().toString().matches("boolean|java.lang.Boolean")
                && method.getParameters().size() == 1
                && !method.getParameters().get(0).asType().getKind().isPrimitive();
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree node, Void nothing) {
        Element method = element(node.getMethodSelect());
        wrapReadArguments(method, node.getArguments());
        String name = qualifiedName(method);
        if (LISTS_ARGUMENT.matcher(name).matches()) {
            wrap(node.getArguments().get(0), "lists");
        } else if (WALKS_ARGUMENT.matcher(name).matches()) {
            wrap(node.getArguments().get(0), "walks");
        } else if (node.getMethodSelect() instanceof MemberSelectTree) {
            ExpressionTree receiver = ((MemberSelectTree) node.getMethodSelect()).getExpression();
            if (READS_RECEIVER.matcher(name).matches()) {
                wrap(receiver, "reads");
            } else if (LISTS_RECEIVER.matcher(name).matches()) {
                wrap(receiver, "lists");
            }
        }
        return super.visitMethodInvocation(node, nothing);
    }

    @Override
    public Void visitNewClass(NewClassTree node, Void nothing) {
        if (node.getClassBody() == null) {
            wrapReadArguments(currentElement(), node.getArguments());
        } else if (READS_ARGUMENT.matcher(element(node.getIdentifier()) + ".<init>").matches()) {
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
        if (source.role == Source.Role.STUDENT && (READS_ARGUMENT.matcher(name).matches() || READS_RECEIVER.matcher(name).matches())) {
            source.evadesAudit |= !((ExecutableElement) method).getThrownTypes().isEmpty();
        }
        return super.visitMemberReference(node, nothing);
    }

    /** Wraps the arguments of a method that may read the files that they name. */
    private void wrapReadArguments(Element method, List<? extends ExpressionTree> arguments) {
        if (method != null && (READS_ARGUMENT.matcher(qualifiedName(method)).matches() || isInJar(method))) {
            arguments.forEach(argument -> wrap(argument, "reads"));
        }
    }

    /** Returns whether a method is in a jar other than JUnit's. Such a method may read any path that it is given. */
    private boolean isInJar(Element method) {
        TypeElement owner = (TypeElement) method.getEnclosingElement();
        String name = elements.getBinaryName(owner).toString();
        boolean isFromSource = trees.getTree(owner) != null || compiled.contains(name);
        return new ReuseChecker(elements).isOutsideJdk(owner) && !isFromSource && !JUNIT.matcher(name).matches();
    }

    /** Passes an expression through a method of `Audit`, if it may be a path. */
    private void wrap(ExpressionTree path, String method) {
        TypeMirror type = typeOf(path);
        boolean isWritten = isInSource(path) && !path.toString().equals("super");
        String typeName = type == null ? "" : String.valueOf(types.asElement(type));
        if (isWritten && PATH_TYPES.contains(typeName)) { // With the type spelled out, overloads are chosen as before.
            insert(start(path), "rungrader.Audit.<" + typeName + ">" + method + "(");
            insert(end(path), ")");
        }
    }

    private void insert(int position, String text) {
        source.insert(position, text);
        source.needsAudit = true;
    }
}
