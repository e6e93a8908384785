// Takes out of a suite what does not compile with the code under test, so that only the tests that need it fail.
package rungrader;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.Trees;
import java.util.Map;
import java.util.Set;

final class Repairs extends Rewriter {
    private static final String RAISE = "rungrader.Uncompiled.raise(";
    /** For the name of each thing that has been removed, the number of the error that it had. */
    private final Map<String, Integer> removed;
    /** The numbers of the errors for which a test may be gone. */
    private final Set<Integer> lost;
    private int position;
    private int number;

    Repairs(Trees trees, CompilationUnitTree unit, Source source, Map<String, Integer> removed, Set<Integer> lost) {
        super(trees, unit, source);
        this.removed = removed;
        this.lost = lost;
    }

    /** An error at a name that has been removed only follows from the error which that had. */
    void repair(long errorPosition, int errorNumber) {
        position = (int) errorPosition;
        number = removed.getOrDefault(nameAtPosition(), errorNumber);
        for (ImportTree each : unit.getImports()) {
            if (holdsError(each)) {
                String name = each.getQualifiedIdentifier().toString();
                remove(each, name.substring(name.lastIndexOf('.') + 1));
                return;
            }
        }
        for (Tree type : unit.getTypeDecls()) {
            if (type instanceof ClassTree && holdsError(type)) {
                repairClass((ClassTree) type);
                return;
            }
        }
        lost.add(number);
        source.edit(0, source.text.length(), "");
    }

    private void repairClass(ClassTree type) {
        for (Tree member : type.getMembers()) {
            if (holdsError(member)) {
                repairMember(member);
                return;
            }
        }
        lost.add(number);
        remove(type, type.getSimpleName());
    }

    private void repairMember(Tree member) {
        String raise = RAISE + number + ")";
        if (member instanceof ClassTree) {
            repairClass((ClassTree) member);
        } else if (member instanceof MethodTree) {
            MethodTree method = (MethodTree) member;
            for (Tree thrown : method.getThrows()) {
                if (holdsError(thrown) && !thrown.toString().equals("Throwable")) {
                    source.edit(start(thrown), end(thrown), "Throwable");
                    return;
                }
            }
            if (!replace(method.getBody(), "{ " + raise + "; throw null; }")) {
                lost.add(number);
                removeMember(method, method.getName(), method.getModifiers());
            }
        } else if (member instanceof VariableTree) {
            VariableTree field = (VariableTree) member;
            if (!replace(field.getInitializer(), raise)) {
                removeMember(field, field.getName(), field.getModifiers());
            }
        } else if (!replace(member, (((BlockTree) member).isStatic() ? "static { " : "{ ") + raise + "; }")) {
            remove(member, "");
        }
    }

    /** False if the error lies elsewhere, or if that has been tried already. */
    private boolean replace(Tree code, String text) {
        if (code == null || !holdsError(code) || source.text.substring(start(code), end(code)).contains(RAISE)) {
            return false;
        }
        source.edit(start(code), end(code), text);
        return true;
    }

    /** No line names a fixture, a rule or an override, so none would miss it. Its class can then not be used at all. */
    private void removeMember(Tree member, CharSequence name, ModifiersTree modifiers) {
        boolean isUsedUnnamed = false;
        for (AnnotationTree annotation : modifiers.getAnnotations()) {
            isUsedUnnamed |= annotation.getAnnotationType().toString().matches("(.*\\.)?(Override|(Before|After).*|.*Rule|RegisterExtension)");
        }
        removed.putIfAbsent(name.toString(), number);
        source.edit(start(member), end(member), isUsedUnnamed ? "{ " + RAISE + number + "); }" : "");
    }

    private void remove(Tree node, CharSequence name) {
        removed.putIfAbsent(name.toString(), number);
        source.edit(start(node), end(node), "");
    }

    private boolean holdsError(Tree node) {
        return start(node) <= position && position < end(node);
    }

    private String nameAtPosition() {
        String text = source.text;
        int first = position >= 0 && text.startsWith(".", position) ? position + 1 : Math.max(position, 0);
        int last = first;
        while (last < text.length() && Character.isJavaIdentifierPart(text.charAt(last))) {
            last++;
        }
        return last > first ? text.substring(first, last) : ".";
    }
}
