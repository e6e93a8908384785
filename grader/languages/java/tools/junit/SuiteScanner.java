package rungrader;

import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.Trees;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.util.Elements;

/** Collects the line of each method of a suite, and the declarations of the tested code that each line uses. */
final class SuiteScanner extends UnitScanner {
    /** The line of each method, by a name like `Outer$Inner#method`. */
    final Map<String, Long> methods = new TreeMap<>();
    /** Each is a path, a line, a class, the name of a member or "", and the declaration as one would write it. */
    final Set<List<Object>> uses = new LinkedHashSet<>();
    private final Elements elements;
    private final Set<String> tested;

    SuiteScanner(JavacTask task, Set<String> tested) {
        super(Trees.instance(task));
        elements = task.getElements();
        this.tested = tested;
    }

    @Override
    public Void visitMethod(MethodTree node, Void nothing) {
        Element method = currentElement();
        if (method != null && node.getReturnType() != null) {
            methods.putIfAbsent(binaryName(method.getEnclosingElement()) + "#" + node.getName(), endLine(node.getReturnType()));
        }
        return super.visitMethod(node, nothing);
    }

    @Override
    public Void visitIdentifier(IdentifierTree node, Void nothing) {
        recordReference(node);
        return null;
    }

    @Override
    public Void visitMemberSelect(MemberSelectTree node, Void nothing) {
        super.visitMemberSelect(node, nothing);
        recordReference(node);
        return null;
    }

    @Override
    public Void visitMemberReference(MemberReferenceTree node, Void nothing) {
        super.visitMemberReference(node, nothing);
        recordReference(node);
        return null;
    }

    @Override
    public Void visitNewClass(NewClassTree node, Void nothing) {
        super.visitNewClass(node, nothing);
        recordUse(currentElement(), endLine(node.getIdentifier()));
        return null;
    }

    /** Records what the current node refers to and, for a variable, its class too. */
    private void recordReference(Tree node) {
        Element element = currentElement();
        if (element instanceof VariableElement && element.asType() instanceof DeclaredType) {
            recordUse(((DeclaredType) element.asType()).asElement(), endLine(node));
        }
        recordUse(element, endLine(node));
    }

    /** Records a use of `element` on a line, if it is a class of the tested code or a member of one. */
    private void recordUse(Element element, long line) {
        boolean isMember = element instanceof ExecutableElement || element instanceof VariableElement;
        Element owner = isMember ? element.getEnclosingElement() : element;
        if (line > 0 && tested.contains(binaryName(owner)) && !element.getSimpleName().contentEquals("class")) {
            String member = isMember ? element.getSimpleName().toString() : "";
            uses.add(List.of(source.path, line, binaryName(owner), member, Declarations.of(element)));
        }
    }

    private String binaryName(Element type) {
        return type instanceof TypeElement ? elements.getBinaryName((TypeElement) type).toString() : "";
    }

    /** Returns the line on which a node ends, as a chain of calls may span many. Returns 0 for generated code. */
    private long endLine(Tree node) {
        return isInSource(node) ? unit.getLineMap().getLineNumber(end(node) - 1) : 0;
    }
}
