package rungrader;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import java.util.Map;
import java.util.Set;

/** Removes the parts of a suite that do not compile with the tested code, so that the other tests can run. */
final class SuiteRepairer extends UnitScanner {
    private static final String RAISE = "rungrader.UncompiledError.raise(";
    private static final String IMPLICIT_USES = "(.*\\.)?(Override|(Before|After).*|.*Rule|RegisterExtension)";
    /** For the name of each thing that has been removed, the number of the error that it had. */
    private final Map<String, Integer> removed;
    /** The numbers of the errors for which a test may be gone. */
    private final Set<Integer> lost;
    private int position;
    private int number;

    SuiteRepairer(Analysis analysis, Source source, Map<String, Integer> removed, Set<Integer> lost) {
        super(analysis);
        this.source = source;
        this.removed = removed;
        this.lost = lost;
    }

    /**
     * Removes or replaces the smallest import, member, class or file around an error. An error at a name that was
     * removed earlier gets the number of the error that caused that.
     */
    void repair(int errorPosition, int errorNumber) {
        position = errorPosition;
        number = removed.getOrDefault(nameAtPosition(), errorNumber);
        for (ImportTree each : source.unit.getImports()) {
            if (containsError(each)) {
                String name = each.getQualifiedIdentifier().toString();
                remove(each, name.substring(name.lastIndexOf('.') + 1));
                return;
            }
        }
        for (Tree type : source.unit.getTypeDecls()) {
            if (type instanceof ClassTree && containsError(type)) {
                repairClass((ClassTree) type);
                return;
            }
        }
        lost.add(number);
        source.edit(0, source.text.length(), "");
    }

    /** Repairs the member of a class that has the error, or removes the class if its heading is at fault. */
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
                    replace(thrown, "Throwable");
                    return;
                }
            }
            if (!replaceIfFaulty(method.getBody(), "{ " + raise + "; throw null; }")) {
                lost.add(number);
                removeMember(method, method.getName(), method.getModifiers());
            }
        } else if (member instanceof VariableTree) {
            VariableTree field = (VariableTree) member;
            if (!replaceIfFaulty(field.getInitializer(), raise)) {
                removeMember(field, field.getName(), field.getModifiers());
            }
        } else if (!replaceIfFaulty(member, (((BlockTree) member).isStatic() ? "static { " : "{ ") + raise + "; }")) {
            remove(member, "");
        }
    }

    /** Replaces `code` if it has the error and was not replaced before. Returns whether it did. */
    private boolean replaceIfFaulty(Tree code, String text) {
        if (code == null || !containsError(code) || source.text.substring(start(code), end(code)).contains(RAISE)) {
            return false;
        }
        replace(code, text);
        return true;
    }

    /**
     * Removes a member. No line names a fixture, a rule or an override, so nothing would fail without it: in its place
     * goes an initializer that makes the whole class unusable.
     */
    private void removeMember(Tree member, CharSequence name, ModifiersTree modifiers) {
        boolean isUsedImplicitly = modifiers.getAnnotations().stream()
                .anyMatch(annotation -> annotation.getAnnotationType().toString().matches(IMPLICIT_USES));
        removed.putIfAbsent(name.toString(), number);
        replace(member, isUsedImplicitly ? "{ " + RAISE + number + "); }" : "");
    }

    /** Deletes a node, and records that the current error is why `name` is gone. */
    private void remove(Tree node, CharSequence name) {
        removed.putIfAbsent(name.toString(), number);
        replace(node, "");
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
