package rungrader;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreeScanner;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import javax.lang.model.element.Modifier;
import javax.tools.FileObject;
import javax.tools.SimpleJavaFileObject;

/** One source file, the student's or the course's, and the names that it declares and mentions. */
final class Source extends SimpleJavaFileObject {
    enum Role { STUDENT, PROVIDED, TEST }

    final String path;
    final String folder;
    final String name;
    final Role role;
    final boolean isProvided;
    String text;
    /** The syntax tree from the latest `Analysis` of this file. */
    CompilationUnitTree unit;
    String inPackage = "";
    /** Whether calls of `Audit` were inserted, and whether it has code that they cannot watch. See `AuditRewriter`. */
    boolean needsAudit;
    boolean evadesAudit;
    final List<String> topLevel = new ArrayList<>();
    final Set<String> declared = new HashSet<>();
    final Set<String> staticMembers = new HashSet<>();
    final Set<String> simpleNames = new TreeSet<>();
    final Set<String> dottedNames = new TreeSet<>();
    final List<String> imports = new ArrayList<>();
    /** Where each top-level class starts and ends, counted from the end of the text, as `moveTo` adds to its start. */
    private final Map<String, int[]> spans = new HashMap<>();
    /** The queued edits: for each start, the end and the new text. The last in the file comes first. */
    private final TreeMap<Integer, Map.Entry<Integer, String>> edits = new TreeMap<>(Comparator.reverseOrder());
    private int packageStart;
    private int packageEnd;

    Source(String path, String text, Role role) throws URISyntaxException {
        super(new URI(role.name(), null, "/".concat(path), null), Kind.SOURCE);
        this.path = path;
        this.text = text;
        this.role = role;
        isProvided = role == Role.PROVIDED;
        folder = path.substring(0, path.lastIndexOf('/') + 1);
        name = path.substring(folder.length());
    }

    /** Returns that one of `sources` which is behind one of javac's file objects, or else the first. */
    static Source find(List<Source> sources, FileObject file) {
        URI wanted = file == null ? null : file.toUri();
        return sources.stream().filter(source -> source.uri.equals(wanted)).findFirst().orElse(sources.get(0));
    }

    @Override
    public CharSequence getCharContent(boolean ignoreErrors) {
        return text;
    }

    /** Accepts any file name for a public class, as a download may have renamed the file. */
    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
        return !simpleName.contains("-"); // Not module-info or package-info.
    }

    /** Returns a simple name with the file's package before it. */
    String qualify(String simpleName) {
        return inPackage.isEmpty() ? simpleName : String.join(".", inPackage, simpleName);
    }

    void replace(int start, int end, String replacement) {
        text = text.substring(0, start) + replacement + text.substring(end);
    }

    /** Queues a replacement, unless it overlaps a queued one. Lines keep their numbers. */
    void edit(int start, int end, String replacement) {
        editFreely(start, end, replacement + text.substring(start, end).replaceAll("[^\n]", ""));
    }

    /** Queues a replacement that may add or remove lines, unless it overlaps a queued one. */
    void editFreely(int start, int end, String replacement) {
        Map.Entry<Integer, Map.Entry<Integer, String>> nearest = edits.ceilingEntry(Math.max(start, end - 1));
        if (nearest == null || nearest.getKey() < start && nearest.getValue().getKey() <= start) {
            edits.put(start, Map.entry(end, replacement));
        }
    }

    /** Queues an insertion, in front of any edit that starts at the same place. */
    void insert(int position, String inserted) {
        Map.Entry<Integer, String> queued = edits.getOrDefault(position, Map.entry(position, ""));
        edits.put(position, Map.entry(queued.getKey(), inserted + queued.getValue()));
    }

    /** Makes the queued edits, and returns whether there were any. */
    boolean applyEdits() {
        boolean any = !edits.isEmpty();
        edits.forEach((start, edit) -> replace(start, edit.getKey(), edit.getValue()));
        edits.clear();
        return any;
    }

    /** Overwrites a range with spaces, so that every other character keeps its line and position. */
    void blank(int start, int end) {
        char[] blanks = text.substring(start, end).toCharArray();
        for (int i = 0; i < blanks.length; i++) {
            blanks[i] = blanks[i] == '\n' ? '\n' : ' ';
        }
        replace(start, end, new String(blanks));
    }

    /** Returns the source of one of the file's top-level classes. */
    String textOf(String className) {
        int[] span = spans.get(className);
        return text.substring(text.length() - span[0], text.length() - span[1]);
    }

    /** Blanks one of the file's top-level classes. */
    void remove(String className) {
        int[] span = spans.get(className);
        blank(text.length() - span[0], text.length() - span[1]);
        topLevel.remove(className);
        declared.remove(className);
    }

    /** Returns whether the file has a class, or a static member of a top-level class, with this name. */
    boolean defines(String name) {
        return declared.contains(name) || staticMembers.contains(name);
    }

    /** Changes the package. The new declaration goes on the first line, so that line numbers stay true. */
    void moveTo(String target) {
        blank(packageStart, packageEnd);
        String declaration = target.isEmpty() ? "" : "package " + target + "; ";
        inPackage = target;
        text = declaration.concat(text);
        packageStart = 0;
        packageEnd = declaration.length();
    }

    /** Makes imports from one package refer to another, or removes them if that is the unnamed one. */
    void redirectImports(String from, String to) {
        String start = "\\bimport[ \\t]+(static[ \\t]+)?" + Pattern.quote(from) + "\\.(?=[A-Z*])";
        text = to.isEmpty() ? text.replaceAll(start + "[\\w.*]+;", "") : text.replaceAll(start, "import $1" + to + ".");
    }

    /** Records the file's package, imports and classes, and the names that it mentions. */
    void index(SourcePositions positions) {
        List.of(imports, topLevel, declared, staticMembers, simpleNames, dottedNames).forEach(Collection::clear);
        inPackage = unit.getPackageName() == null ? "" : unit.getPackageName().toString();
        if (unit.getPackage() != null) {
            packageStart = (int) positions.getStartPosition(unit, unit.getPackage());
            packageEnd = (int) Math.max(packageStart, positions.getEndPosition(unit, unit.getPackage()));
        }
        for (ImportTree each : unit.getImports()) {
            imports.add(each.getQualifiedIdentifier().toString());
        }
        for (Tree type : unit.getTypeDecls()) {
            if (type instanceof ClassTree) {
                int start = (int) Math.max(0, positions.getStartPosition(unit, type));
                int end = (int) Math.max(start, positions.getEndPosition(unit, type));
                index((ClassTree) type, start, Math.min(end, text.length()));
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

            /** A test may ask for a class by its name. */
            @Override
            public Void visitLiteral(LiteralTree node, Void nothing) {
                if (role == Role.TEST && node.getValue() instanceof String) {
                    dottedNames.add((String) node.getValue());
                }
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

    /** Records a top-level class with its static members. A public class is listed first. */
    private void index(ClassTree type, int start, int end) {
        String className = type.getSimpleName().toString();
        boolean isPublic = type.getModifiers().getFlags().contains(Modifier.PUBLIC);
        topLevel.add(isPublic ? 0 : topLevel.size(), className);
        spans.put(className, new int[] {text.length() - start, text.length() - end});
        for (Tree member : type.getMembers()) {
            if (member instanceof MethodTree && isStatic(((MethodTree) member).getModifiers())) {
                staticMembers.add(((MethodTree) member).getName().toString());
            } else if (member instanceof VariableTree) {
                VariableTree field = (VariableTree) member;
                if (isStatic(field.getModifiers()) || type.getKind() == Tree.Kind.INTERFACE) {
                    staticMembers.add(field.getName().toString());
                }
            }
        }
    }

    private static boolean isStatic(ModifiersTree modifiers) {
        return modifiers.getFlags().contains(Modifier.STATIC);
    }
}
