package rungrader;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;
import javax.lang.model.element.Modifier;

/** Prints the source on standard input as a template: without private members, and with stubs for method bodies. */
public final class StubPrinter extends UnitScanner {
    private StubPrinter(Analysis parsed) {
        super(parsed);
    }

    public static void main(String[] args) throws Exception {
        String text = new String(System.in.readAllBytes(), StandardCharsets.UTF_8);
        Source source = new Source("Main.java", text, Source.Role.STUDENT);
        Analysis parsed = new Analysis(null, List.of(source));
        if (!parsed.hasSyntaxErrors) {
            new StubPrinter(parsed).scanAll();
            source.applyEdits();
            System.out.write(source.text.getBytes(StandardCharsets.UTF_8));
            System.out.flush();
        }
    }

    /** Removes a class's private members and initializers, and replaces the bodies of its methods. */
    @Override
    public Void visitClass(ClassTree type, Void nothing) {
        // An enum or a record is mostly data, and needs its fields and constructors.
        boolean isData = type.getKind() != Tree.Kind.CLASS && type.getKind() != Tree.Kind.INTERFACE;
        int previous = -1; // where the comments of the next member may start
        for (Tree member : type.getMembers()) {
            if (previous < 0) {
                previous = source.text.indexOf('{', Math.max(start(type), end(type.getModifiers()))) + 1;
            }
            boolean isConstructor = member instanceof MethodTree && ((MethodTree) member).getReturnType() == null;
            if (isData && (member instanceof VariableTree || isConstructor)) {
                previous = Math.max(previous, end(member));
                continue;
            }
            boolean isPrivate = member instanceof BlockTree || hasModifier(member, Modifier.PRIVATE);
            if (isPrivate && !isConstructor && !isUsedByField(member, type)) {
                source.editFreely(Math.min(previous, end(member)), end(member), "");
            } else if (member instanceof ClassTree) {
                visitClass((ClassTree) member, nothing);
            } else if (member instanceof MethodTree && ((MethodTree) member).getBody() != null) {
                stub((MethodTree) member);
            }
            previous = end(member);
        }
        return null;
    }

    /** Returns whether it is a static field that another field's initializer uses. */
    private static boolean isUsedByField(Tree member, ClassTree owner) {
        if (!(member instanceof VariableTree) || !hasModifier(member, Modifier.STATIC)) {
            return false;
        }
        Pattern name = Pattern.compile("\\b" + Pattern.quote(((VariableTree) member).getName().toString()) + "\\b");
        return owner.getMembers().stream()
                .filter(other -> other instanceof VariableTree && other != member)
                .anyMatch(other -> name.matcher(String.valueOf(((VariableTree) other).getInitializer())).find());
    }

    private static boolean hasModifier(Tree member, Modifier wanted) {
        if (member instanceof MethodTree) {
            return ((MethodTree) member).getModifiers().getFlags().contains(wanted);
        }
        if (member instanceof VariableTree) {
            return ((VariableTree) member).getModifiers().getFlags().contains(wanted);
        }
        return member instanceof ClassTree && ((ClassTree) member).getModifiers().getFlags().contains(wanted);
    }

    /** Replaces a method's body with a `throw`, after any call of `super` or `this` that it has. */
    private void stub(MethodTree method) {
        BlockTree body = method.getBody();
        String line = source.text.substring(source.text.lastIndexOf('\n', start(method)) + 1, start(method));
        String indent = "\n" + line.replaceAll("\\S.*", "");
        String text = "{";
        for (StatementTree statement : body.getStatements()) {
            if (statement.toString().matches("(?s)(super|this)\\(.*")) {
                text += indent + "    " + statement;
            }
        }
        String name = method.getReturnType() == null ? "the constructor" : method.getName().toString();
        text += indent + "    throw new UnsupportedOperationException(\"write " + name + "\");";
        source.editFreely(start(body), end(body), text + indent + "}");
    }
}
