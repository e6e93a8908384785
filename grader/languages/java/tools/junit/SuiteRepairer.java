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

/** Removes the parts of a suite that do not compile with the tested code, so that the other tests can run. */
final class SuiteRepairer extends UnitScanner {
    private static final String RAISE = "rungrader.UncompiledError.raise(";
    /** For the name of each thing that has been removed, the number of the error that it had. */
    private final Map<String, Integer> removed;
    /** The numbers of the errors for which a test may be gone. */
    private final Set<Integer> lost;
    private int position;
    private int number;

    SuiteRepairer(Trees trees, CompilationUnitTree unit, Source source, Map<String, Integer> removed, Set<Integer> lost) {
        super(trees);
        this.unit = unit;
        this.source = source;
        this.removed = removed;
        this.lost = lost;
    }

    /**
     * Removes or replaces the smallest import, member, class or file around an error. An error at a name that was
     * removed earlier gets the number of the error that caused that.
     */
    void repair(long errorPosition, int errorNumber) {
        position = (int) errorPosition;
        number = removed.getOrDefault(nameAtPosition(), errorNumber);
        for (ImportTree each : unit.getImports()) {
            if (containsError(each)) {
                String name = each.getQualifiedIdentifier().toString();
                remove(each, name.substring(name.lastIndexOf('.') + 1));
                return;
            }
        }
        for (Tree type : unit.getTypeDecls()) {
            if (type instanceof ClassTree && containsError(type)) {
                repairClass((ClassTree) type);
                return;
            }
        }
        lost.add(number);
        source.edit(0, source.text.length(), "");
    }

    private void repairClass(ClassTree type) {
        for (Tree member : type.getMembers()) {
            if (containsError(member)) {
                repairMember(member);
                return;
            }
        }
        lost.add(number);
        remove(type, type.getSimpleName());
    }

    /** Makes the member with the error throw `UncompiledError`, or removes it if its heading is at fault. */
    private void repairMember(Tree member) {
        String raise = RAISE + number + ")";
        if (member instanceof ClassTree) {
            repairClass((ClassTree) member);
        } else if (member instanceof MethodTree) {
            MethodTree method = (MethodTree) member;
            for (Tree thrown : method.getThrows()) {
                if (containsError(thrown) && !thrown.toString().equals("Throwable")) {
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

    /** Replaces `code` if it has the error and was not replaced before. Returns whether it did. */
    private boolean replace(Tree code, String text) {
        if (code == null || !containsError(code) || source.text.substring(start(code), end(code)).contains(RAISE)) {
            return false;
        }
        source.edit(start(code), end(code), text);
        return true;
    }

    /**
     * Removes a member. No line names a fixture, a rule or an override, so nothing would fail without it: in its place
     * goes an initializer that makes the whole class unusable.
     */
    private void removeMember(Tree member, CharSequence name, ModifiersTree modifiers) {
        boolean isUsedImplicitly = false;
        for (AnnotationTree annotation : modifiers.getAnnotations()) {
            isUsedImplicitly |= annotation.getAnnotationType().toString().matches("(.*\\.)?(Override|(Before|After).*|.*Rule|RegisterExtension)");
        }
        removed.putIfAbsent(name.toString(), number);
        source.edit(start(member), end(member), isUsedImplicitly ? "{ " + RAISE + number + "); }" : "");
    }

    private void remove(Tree node, CharSequence name) {
        removed.putIfAbsent(name.toString(), number);
        source.edit(start(node), end(node), "");
    }

    private boolean containsError(Tree node) {
        return start(node) <= position && position < end(node);
    }

    /** Returns the identifier at the error, or "." if there is none. */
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
