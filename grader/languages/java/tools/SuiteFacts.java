// Where a suite's methods are, and which declarations of the code under test each of its lines uses.
package rungrader;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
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

final class SuiteFacts extends TreePathScanner<Void, Void> {
    /** The line of each, by a name like `Outer$Inner#method`. */
    final Map<String, Long> methods = new TreeMap<>();
    /** Each is a path, a line, a class, the name of a member or "", and the declaration as one would write it. */
    final Set<List<Object>> uses = new LinkedHashSet<>();
    private final Trees trees;
    private final Elements elements;
    private final Set<String> tested;
    private CompilationUnitTree unit;
    private String path;

    SuiteFacts(JavacTask task, Set<String> tested) {
        trees = Trees.instance(task);
        elements = task.getElements();
        this.tested = tested;
    }

    void read(CompilationUnitTree next, Source source) {
        unit = next;
        path = source.path;
        scan(new TreePath(next), null);
    }

    @Override
    public Void visitMethod(MethodTree node, Void nothing) {
        Element method = trees.getElement(getCurrentPath());
        if (method != null && node.getReturnType() != null) {
            methods.putIfAbsent(binaryName(method.getEnclosingElement()) + "#" + node.getName(), line(node.getReturnType()));
        }
        return super.visitMethod(node, nothing);
    }

    @Override
    public Void visitIdentifier(IdentifierTree node, Void nothing) {
        noteUse(node);
        return null;
    }

    @Override
    public Void visitMemberSelect(MemberSelectTree node, Void nothing) {
        super.visitMemberSelect(node, nothing);
        noteUse(node);
        return null;
    }

    @Override
    public Void visitMemberReference(MemberReferenceTree node, Void nothing) {
        super.visitMemberReference(node, nothing);
        noteUse(node);
        return null;
    }

    @Override
    public Void visitNewClass(NewClassTree node, Void nothing) {
        super.visitNewClass(node, nothing);
        note(trees.getElement(getCurrentPath()), line(node.getIdentifier()));
        return null;
    }

    private void noteUse(Tree node) {
        Element element = trees.getElement(getCurrentPath());
        if (element instanceof VariableElement && element.asType() instanceof DeclaredType) {
            note(((DeclaredType) element.asType()).asElement(), line(node));
        }
        note(element, line(node));
    }

    private void note(Element element, long line) {
        boolean isMember = element instanceof ExecutableElement || element instanceof VariableElement;
        Element owner = isMember ? element.getEnclosingElement() : element;
        if (line > 0 && tested.contains(binaryName(owner)) && !element.getSimpleName().contentEquals("class")) {
            String member = isMember ? element.getSimpleName().toString() : "";
            uses.add(List.of(path, line, binaryName(owner), member, Declarations.of(element)));
        }
    }

    private String binaryName(Element type) {
        return type instanceof TypeElement ? elements.getBinaryName((TypeElement) type).toString() : "";
    }

    /** The line on which it ends, as a chain of calls may have many. It is 0 for what javac has added. */
    private long line(Tree node) {
        long end = trees.getSourcePositions().getEndPosition(unit, node);
        return end > 0 ? unit.getLineMap().getLineNumber(end - 1) : 0;
    }
}
