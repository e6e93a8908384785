// Goes through a typed syntax tree, and plans edits to its source.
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

abstract class Rewriter extends TreePathScanner<Void, Void> {
    final Trees trees;
    final CompilationUnitTree unit;
    final Source source;

    Rewriter(Trees trees, CompilationUnitTree unit, Source source) {
        this.trees = trees;
        this.unit = unit;
        this.source = source;
    }

    void plan() {
        scan(new TreePath(unit), null);
    }

    /** Makes a call of a static method go to the method of the same name in the class `standIn`. */
    void redirect(ExpressionTree method, String standIn) {
        if (method instanceof MemberSelectTree) {
            replaceClassName(((MemberSelectTree) method).getExpression(), standIn);
        } else { // It is imported statically.
            source.edit(start(method), start(method), standIn.concat("."));
        }
    }

    void replaceClassName(ExpressionTree qualifier, String standIn) {
        if (element(qualifier) instanceof TypeElement) {
            source.edit(start(qualifier), end(qualifier), standIn);
        }
    }

    static String qualifiedName(Element member) {
        return member == null ? "" : String.join(".", String.valueOf(member.getEnclosingElement()), member.getSimpleName());
    }

    Element element(Tree child) {
        return trees.getElement(new TreePath(getCurrentPath(), child));
    }

    int start(Tree node) {
        return (int) trees.getSourcePositions().getStartPosition(unit, node);
    }

    int end(Tree node) {
        return (int) trees.getSourcePositions().getEndPosition(unit, node);
    }
}
