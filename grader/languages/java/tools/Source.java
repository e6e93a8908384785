// One of a student's source files, and the names that it declares and mentions.
package rungrader;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreeScanner;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import javax.lang.model.element.Modifier;
import javax.tools.SimpleJavaFileObject;

final class Source extends SimpleJavaFileObject {
    final String path;
    final String folder;
    final String name;
    String text;
    String inPackage = "";
    final List<String> topLevel = new ArrayList<>();
    final Set<String> declared = new HashSet<>();
    final Set<String> simpleNames = new TreeSet<>();
    final Set<String> dottedNames = new TreeSet<>();
    final List<String> imports = new ArrayList<>();

    Source(String path, String text) throws URISyntaxException {
        super(new URI("source", null, "/".concat(path), null), Kind.SOURCE);
        this.path = path;
        this.text = text;
        folder = path.substring(0, path.lastIndexOf('/') + 1);
        name = path.substring(folder.length());
    }

    @Override
    public CharSequence getCharContent(boolean ignoreErrors) {
        return text;
    }

    /** A download may have renamed the file. */
    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
        return !simpleName.contains("-"); // Not module-info or package-info.
    }

    String qualify(String simpleName) {
        return inPackage.isEmpty() ? simpleName : String.join(".", inPackage, simpleName);
    }

    void replace(int start, int end, String replacement) {
        text = String.join("", text.substring(0, start), replacement, text.substring(end));
    }

    /** On the first line, so that line numbers stay true. */
    void moveTo(String target) {
        inPackage = target;
        text = String.join("", "package ", target, "; ", text);
    }

    void index(CompilationUnitTree unit) {
        inPackage = unit.getPackageName() == null ? "" : unit.getPackageName().toString();
        for (ImportTree each : unit.getImports()) {
            imports.add(each.getQualifiedIdentifier().toString());
        }
        for (Tree type : unit.getTypeDecls()) {
            if (type instanceof ClassTree) {
                boolean isPublic = ((ClassTree) type).getModifiers().getFlags().contains(Modifier.PUBLIC);
                topLevel.add(isPublic ? 0 : topLevel.size(), ((ClassTree) type).getSimpleName().toString());
            }
        }
        new TreeScanner<Void, Void>() {
            int depth;

            @Override
            public Void visitClass(ClassTree node, Void nothing) {
                if (depth++ < 2) { // One that lies deeper hides no other class from most of the file.
                    declared.add(node.getSimpleName().toString());
                }
                super.visitClass(node, nothing);
                depth--;
                return null;
            }

            @Override
            public Void visitIdentifier(IdentifierTree node, Void nothing) {
                simpleNames.add(node.getName().toString());
                return null;
            }

            @Override
            public Void visitMemberSelect(MemberSelectTree node, Void nothing) {
                Tree left = node;
                while (left instanceof MemberSelectTree) {
                    left = ((MemberSelectTree) left).getExpression();
                }
                if (left instanceof IdentifierTree) {
                    dottedNames.add(node.toString());
                }
                return super.visitMemberSelect(node, nothing);
            }
        }.scan(unit, null);
    }
}
