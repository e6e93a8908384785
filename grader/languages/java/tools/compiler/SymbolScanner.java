package rungrader;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.IfTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeMirror;

/** Lists what the sources declare, and every class, method and field that they refer to. */
final class SymbolScanner extends UnitScanner {
    private static final Set<Tree.Kind> NAMES =
            Set.of(Tree.Kind.IDENTIFIER, Tree.Kind.MEMBER_SELECT, Tree.Kind.MEMBER_REFERENCE);
    private final Map<String, List<Object>> declarations = new TreeMap<>();
    private final Set<List<Object>> references = new LinkedHashSet<>();
    private final Map<String, Long> methodLines = new TreeMap<>();
    private final List<String> withFields = new ArrayList<>();
    /** The classes of which each reference is listed with its line and declaration. Others are listed once. */
    private final Set<String> detailed;
    private String currentClass = "";
    private int annotationDepth;

    SymbolScanner(Analysis analysis, Set<String> detailed) {
        super(analysis);
        this.detailed = detailed;
    }

    /** Scans all sources, and returns the JSON object that symbols.py parses. */
    Map<String, Object> report() {
        scanAll();
        return Json.object("declarations", declarations, "references", references, "method_lines", methodLines,
                "with_fields", withFields, "notices_hashes", new IdentityHashScanner(analysis).findsAny());
    }

    /** Records a class's declarations, and refers to each supertype as if the class constructed it. */
    @Override
    public Void visitClass(ClassTree node, Void nothing) {
        TypeElement type = (TypeElement) currentElement();
        String outer = currentClass;
        currentClass = binaryName(type);
        List<Object> declared = new ArrayList<>(List.of(List.of("", Declarations.of(type))));
        for (Element member : type.getEnclosedElements()) {
            declared.add(List.of(member.getSimpleName().toString(), Declarations.of(member)));
        }
        declarations.put(currentClass, declared);
        if (hasFields(type.asType())) {
            withFields.add(currentClass);
        }
        for (TypeMirror parent : analysis.task.getTypes().directSupertypes(type.asType())) {
            references.add(List.of(currentClass, binaryName(classOf(parent)), "<init>", true));
        }
        super.visitClass(node, nothing);
        currentClass = outer;
        return null;
    }

    /** Returns whether objects of this type have a field that one of the sources declares. */
    private boolean hasFields(TypeMirror type) {
        TypeElement own = classOf(type);
        return analysis.sourceDeclaring(own) != null
                && (own.getEnclosedElements().stream().anyMatch(each -> each.getKind().isField() && !isStatic(each))
                        || hasFields(own.getSuperclass()));
    }

    @Override
    public Void visitMethod(MethodTree node, Void nothing) {
        if (node.getReturnType() != null) {
            methodLines.putIfAbsent(currentClass + "#" + node.getName(), endLine(node.getReturnType()));
        }
        return super.visitMethod(node, nothing);
    }

    /** Skips a branch like that of `if (DEBUG)`, as javac does when the constant is false. */
    @Override
    public Void visitIf(IfTree node, Void nothing) {
        Tree condition = ((ParenthesizedTree) node.getCondition()).getExpression();
        Element named = condition.getKind() == Tree.Kind.IDENTIFIER ? element(condition) : null;
        boolean isOff =
                named instanceof VariableElement && Boolean.FALSE.equals(((VariableElement) named).getConstantValue());
        return isOff ? scan(node.getElseStatement(), nothing) : super.visitIf(node, nothing);
    }

    @Override
    public Void visitAnnotation(AnnotationTree node, Void nothing) {
        annotationDepth++;
        super.visitAnnotation(node, nothing);
        annotationDepth--;
        return null;
    }

    /** Records what a node refers to, after its children, and on its last line, as a chain of calls may span many. */
    @Override
    public Void scan(Tree node, Void nothing) {
        super.scan(node, nothing);
        if (node instanceof NewClassTree) {
            recordReference(element(node), endLine(((NewClassTree) node).getIdentifier()));
        } else if (node != null && NAMES.contains(node.getKind())) {
            Element named = element(node);
            if (named instanceof VariableElement) {
                recordReference(classOf(named.asType()), endLine(node));
            }
            recordReference(named, endLine(node));
        }
        return null;
    }

    /** Adds a row for a class, a method or a field, and none for anything else, such as a local variable or null. */
    private void recordReference(Element named, long line) {
        boolean isMember = isMemberOfClass(named);
        if (isMember || named instanceof TypeElement) {
            String owner = binaryName(isMember ? named.getEnclosingElement() : named);
            String member = isMember ? named.getSimpleName().toString() : "";
            boolean isConstant = named.getKind().isField() && ((VariableElement) named).getConstantValue() != null;
            boolean isExecuted = isMember && !isConstant && annotationDepth == 0;
            references.add(line > 0 && detailed.contains(owner)
                    ? List.of(currentClass, owner, member, isExecuted, source.path, line, Declarations.of(named))
                    : List.of(currentClass, owner, member, isExecuted));
        }
    }

    /** Returns whether it is a real method or field. javac also makes some up, for `X.class` and for arrays. */
    private static boolean isMemberOfClass(Element named) {
        boolean isMember = named instanceof ExecutableElement || named != null && named.getKind().isField();
        return isMember
                && !named.getSimpleName().contentEquals("class")
                && named.getEnclosingElement().getEnclosingElement().getKind() != ElementKind.OTHER;
    }

    private String binaryName(Element type) {
        return elements.getBinaryName((TypeElement) type).toString();
    }
}
