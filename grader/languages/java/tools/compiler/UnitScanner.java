package rungrader;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import javax.lang.model.element.Element;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.ModuleElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.Elements;

/** A visitor of typed syntax trees, with lookups for the file that it is in. `Source.applyEdits` makes its edits. */
abstract class UnitScanner extends TreePathScanner<Void, Void> {
    final Analysis analysis;
    final Trees trees;
    final Elements elements;
    Source source;

    UnitScanner(Analysis analysis) {
        this.analysis = analysis;
        trees = analysis.trees;
        elements = analysis.task.getElements();
    }

    void scanAll() {
        for (Source next : analysis.sources) {
            source = next;
            scan(new TreePath(source.unit), null);
        }
    }

    /** Returns what the node being visited declares or refers to, or null. */
    Element currentElement() {
        return trees.getElement(getCurrentPath());
    }

    /** Returns what a child of the node being visited refers to, or null. */
    Element element(Tree child) {
        return child == null ? null : trees.getElement(new TreePath(getCurrentPath(), child));
    }

    TypeMirror typeOf(Tree child) {
        return trees.getTypeMirror(new TreePath(getCurrentPath(), child));
    }

    /** Returns the index in the source's text at which a node starts. */
    int start(Tree node) {
        return (int) Math.max(0, trees.getSourcePositions().getStartPosition(source.unit, node));
    }

    /** Returns the index in the source's text just after a node, or -1 if javac has generated the node. */
    int end(Tree node) {
        return (int) trees.getSourcePositions().getEndPosition(source.unit, node);
    }

    /** Returns false for a node that javac has generated, such as an implicit `super()`. */
    boolean isInSource(Tree node) {
        return end(node) > 0;
    }

    long startLine(Tree node) {
        return source.unit.getLineMap().getLineNumber(start(node));
    }

    /** Returns the line on which a node ends, or 0 if javac has generated it. */
    long endLine(Tree node) {
        return isInSource(node) ? source.unit.getLineMap().getLineNumber(end(node) - 1) : 0;
    }

    /** Queues the replacement of a node's text. */
    void replace(Tree node, String text) {
        source.edit(start(node), end(node), text);
    }

    boolean isInJdk(Element element) {
        ModuleElement module = elements.getModuleOf(element);
        return module != null && !module.isUnnamed();
    }

    static boolean isStatic(Element member) {
        return member.getModifiers().contains(Modifier.STATIC);
    }

    /** Returns the class or interface of a type, or null for any other type, such as an array's. */
    static TypeElement classOf(TypeMirror type) {
        boolean isClass = type != null && type.getKind() == TypeKind.DECLARED;
        return isClass ? (TypeElement) ((DeclaredType) type).asElement() : null;
    }

    /** Returns `a.b` for the name `a.b.c`, and null for a name without a dot. */
    static ExpressionTree beforeDot(Tree name) {
        return name instanceof MemberSelectTree ? ((MemberSelectTree) name).getExpression() : null;
    }

    /** Returns a name like `java.lang.Math.random`, or "" for null. */
    static String qualifiedName(Element member) {
        return member == null ? "" : member.getEnclosingElement() + "." + member.getSimpleName();
    }
}
