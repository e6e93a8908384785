package rungrader;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.util.Trees;
import javax.lang.model.element.Element;
import javax.lang.model.element.TypeElement;

/** A scanner that queues edits on the source that it visits. `Source.applyEdits` makes them. */
abstract class Rewriter extends UnitScanner {
    Rewriter(Trees trees) {
        super(trees);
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
