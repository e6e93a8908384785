package rungrader;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import javax.lang.model.element.Element;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeMirror;

/** A visitor of typed syntax trees, with lookups for the file that it is in. `Source.applyEdits` makes its edits. */
abstract class UnitScanner extends TreePathScanner<Void, Void> {
    final Trees trees;
    CompilationUnitTree unit;
    Source source;

    UnitScanner(Trees trees) {
        this.trees = trees;
    }

    void scanFile(CompilationUnitTree nextUnit, Source nextSource) {
        unit = nextUnit;
        source = nextSource;
        scan(new TreePath(unit), null);
    }

    /** Returns what the node being visited declares or refers to, or null. */
    Element currentElement() {
        return trees.getElement(getCurrentPath());
    }

    /** Returns what a child of the node being visited refers to, or null. */
    Element element(Tree child) {
        return trees.getElement(new TreePath(getCurrentPath(), child));
    }

    TypeMirror typeOf(Tree child) {
        return trees.getTypeMirror(new TreePath(getCurrentPath(), child));
    }

    int start(Tree node) {
        return (int) trees.getSourcePositions().getStartPosition(unit, node);
    }

    int end(Tree node) {
        return (int) trees.getSourcePositions().getEndPosition(unit, node);
    }

    /** Returns false for a node that javac has generated, such as an implicit `super()`. */
    boolean isInSource(Tree node) {
        return end(node) > 0;
    }

    /** Makes a call of a static method go to the method of the same name in the class `replacement`. */
    void redirect(ExpressionTree method, String replacement) {
        if (method instanceof MemberSelectTree) {
            replaceClassName(((MemberSelectTree) method).getExpression(), replacement);
        } else { // It is imported statically.
            source.edit(start(method), start(method), replacement.concat("."));
        }
    }

    /** Replaces the part of a member's name before the dot, if that is a class and not an object. */
    void replaceClassName(ExpressionTree qualifier, String replacement) {
        if (element(qualifier) instanceof TypeElement) {
            source.edit(start(qualifier), end(qualifier), replacement);
        }
    }

    /** Returns a name like `java.lang.Math.random`, or "" for null. */
    static String qualifiedName(Element member) {
        return member == null ? "" : String.join(".", String.valueOf(member.getEnclosingElement()), member.getSimpleName());
    }
}
