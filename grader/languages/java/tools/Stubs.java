// Prints the source on standard input with only what other classes can see of it, and no method's code: a template.
package rungrader;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.Trees;
import java.nio.charset.StandardCharsets;
import java.util.List;
import javax.lang.model.element.Modifier;

public final class Stubs extends Rewriter {
    private final StringBuilder kept = new StringBuilder();
    private int copied; // the position up to which the source has been dealt with

    private Stubs(Trees trees, CompilationUnitTree unit, Source source) {
        super(trees, unit, source);
    }

    public static void main(String[] args) throws Exception {
        Source source = new Source("Stubs.java", new String(System.in.readAllBytes(), StandardCharsets.UTF_8), Source.Role.STUDENT);
        Analysis parsed = new Analysis(null, List.of(source));
        if (!parsed.hasSyntaxErrors) {
            System.out.write(new Stubs(parsed.trees(), parsed.units.iterator().next(), source).text().getBytes(StandardCharsets.UTF_8));
            System.out.flush();
        }
    }

    private String text() {
        for (Tree type : unit.getTypeDecls()) {
            if (type instanceof ClassTree) {
                strip((ClassTree) type);
            }
        }
        return kept.append(source.text.substring(copied)).toString();
    }

    private void strip(ClassTree type) {
        if (type.getKind() != Tree.Kind.CLASS && type.getKind() != Tree.Kind.INTERFACE) {
            return; // An enum or a record is mostly data, which needs its private parts.
        }
        int previous = -1; // where the comments of the next member may start
        for (Tree member : type.getMembers()) {
            if (previous < 0) {
                previous = source.text.indexOf('{', Math.max(start(type), end(type.getModifiers()))) + 1;
            }
            if (isHidden(member)) {
                replace(previous, end(member), "");
            } else if (member instanceof ClassTree) {
                strip((ClassTree) member);
            } else if (member instanceof MethodTree && ((MethodTree) member).getBody() != null) {
                stub((MethodTree) member);
            }
            previous = end(member);
        }
    }

    private static boolean isHidden(Tree member) {
        ModifiersTree modifiers;
        if (member instanceof MethodTree) {
            modifiers = ((MethodTree) member).getModifiers();
        } else if (member instanceof VariableTree) {
            modifiers = ((VariableTree) member).getModifiers();
        } else if (member instanceof ClassTree) {
            modifiers = ((ClassTree) member).getModifiers();
        } else {
            return true;
        }
        return modifiers.getFlags().contains(Modifier.PRIVATE);
    }

    private void stub(MethodTree method) {
        BlockTree body = method.getBody();
        String line = source.text.substring(source.text.lastIndexOf('\n', start(method)) + 1, start(method));
        String indent = "\n" + line.replaceAll("\\S.*", "");
        String text = "{";
        for (StatementTree statement : body.getStatements()) {
            if (statement.toString().startsWith("super(")) {
                text += indent + "    " + statement;
            }
        }
        String name = method.getReturnType() == null ? "the constructor" : method.getName().toString();
        replace(start(body), end(body), text + indent + "    throw new UnsupportedOperationException(\"write " + name + "\");" + indent + "}");
    }

    private void replace(int start, int end, String text) {
        kept.append(source.text, copied, Math.max(copied, start)).append(text);
        copied = end;
    }
}
