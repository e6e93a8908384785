// Whether code may notice identity hashes, which depend on everything that its JVM ran before.
// A hash counts as stable only where the types prove it, so a raw or generic table is never stable.
package rungrader;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.WildcardType;
import javax.lang.model.util.ElementFilter;

final class IdentityHashes extends TreePathScanner<Void, Void> {
    private static final Set<String> VALUES = Reach.words(
            "String Boolean Character Byte Short Integer Long Float Double BigInteger BigDecimal BitSet");
    /** Their hash is made of those of their contents. */
    private static final Set<String> CONTAINERS = Reach.words("List ArrayList LinkedList Vector Stack Optional Entry "
            + "SimpleEntry SimpleImmutableEntry Set HashSet LinkedHashSet TreeSet Map HashMap LinkedHashMap TreeMap");
    private static final Set<String> TABLES = Reach.words("Set Map ConcurrentMap HashSet HashMap Hashtable WeakHashMap");
    private static final Set<String> NEVER_STABLE = Reach.words("IdentityHashMap Properties");
    private static final Set<String> HASHING = Reach.words("hash hashCode deepHashCode");
    private static final Set<String> PRINTING = Reach.words("print println printf format formatted append valueOf");

    boolean noticed;
    private final Trees trees;
    private final Reach reach;

    IdentityHashes(Trees trees, Reach reach) {
        this.trees = trees;
        this.reach = reach;
    }

    @Override
    public Void visitNewClass(NewClassTree node, Void nothing) {
        noticed |= isUnstableTable(trees.getTypeMirror(getCurrentPath()));
        return super.visitNewClass(node, nothing);
    }

    @Override
    public Void visitClass(ClassTree node, Void nothing) {
        noticed |= isUnstableTable(((TypeElement) trees.getElement(getCurrentPath())).getSuperclass());
        return super.visitClass(node, nothing);
    }

    /** A reference to a method does not show the types that it will be used with. */
    @Override
    public Void visitMemberReference(MemberReferenceTree node, Void nothing) {
        Element member = trees.getElement(getCurrentPath());
        if (member instanceof ExecutableElement && !reach.isOwn(member)) {
            boolean constructs = node.getMode() == MemberReferenceTree.ReferenceMode.NEW;
            noticed |= constructs && isUnstableTable(member.getEnclosingElement().asType());
            noticed |= isStatic(member) && holdsUnstableTable(((ExecutableElement) member).getReturnType());
        }
        noticed |= HASHING.contains(node.getName().toString());
        return super.visitMemberReference(node, nothing);
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree node, Void nothing) {
        Element method = trees.getElement(new TreePath(getCurrentPath(), node.getMethodSelect()));
        if (method instanceof ExecutableElement) {
            check(node, method);
        }
        return super.visitMethodInvocation(node, nothing);
    }

    @Override
    public Void visitBinary(BinaryTree node, Void nothing) {
        if (node.getKind() == Tree.Kind.PLUS) {
            noticed |= printsHash(typeOf(node.getLeftOperand())) || printsHash(typeOf(node.getRightOperand()));
        }
        return super.visitBinary(node, nothing);
    }

    @Override
    public Void visitCompoundAssignment(CompoundAssignmentTree node, Void nothing) {
        noticed |= printsHash(typeOf(node.getExpression()));
        return super.visitCompoundAssignment(node, nothing);
    }

    private void check(MethodInvocationTree call, Element method) {
        String name = method.getSimpleName().toString();
        if (call.getArguments().isEmpty() && !isStatic(method)) {
            TypeMirror receiver = call.getMethodSelect() instanceof MemberSelectTree
                    ? typeOf(((MemberSelectTree) call.getMethodSelect()).getExpression())
                    : method.getEnclosingElement().asType();
            noticed |= name.equals("hashCode") && !isStable(receiver);
            noticed |= name.equals("toString") && printsHash(receiver);
        }
        if (reach.isOwn(method)) {
            return;
        }
        noticed |= isStatic(method) && holdsUnstableTable(trees.getTypeMirror(getCurrentPath()));
        boolean readsArrays = method.getEnclosingElement().getSimpleName().contentEquals("Arrays");
        for (ExpressionTree argument : call.getArguments()) {
            TypeMirror type = typeOf(argument);
            if (HASHING.contains(name)) {
                noticed |= !isStable(readsArrays ? elementsOf(type, name.equals("deepHashCode")) : type);
            } else if (PRINTING.contains(name) && !takesCharacters((ExecutableElement) method)) {
                noticed |= printsHash(type);
            }
        }
    }

    /** As in the result of `Set.of` or `Collectors.groupingBy`. */
    private boolean holdsUnstableTable(TypeMirror type) {
        if (!(type instanceof DeclaredType)) {
            return false;
        }
        return isUnstableTable(type) || ((DeclaredType) type).getTypeArguments().stream().anyMatch(this::holdsUnstableTable);
    }

    private boolean isUnstableTable(TypeMirror type) {
        String name = libraryName(type);
        if (!TABLES.contains(name)) {
            return NEVER_STABLE.contains(name);
        }
        List<? extends TypeMirror> arguments = ((DeclaredType) type).getTypeArguments();
        return arguments.isEmpty() || !isStable(arguments.get(0));
    }

    private boolean isStable(TypeMirror type) {
        return isStable(type, new HashSet<>());
    }

    private boolean isStable(TypeMirror type, Set<Element> records) {
        if (type instanceof WildcardType) {
            return isStable(((WildcardType) type).getExtendsBound(), records);
        }
        if (type == null || type.getKind() != TypeKind.DECLARED) {
            return type != null && type.getKind().isPrimitive();
        }
        TypeElement element = (TypeElement) ((DeclaredType) type).asElement();
        if (!reach.isOwn(element)) {
            List<? extends TypeMirror> contents = ((DeclaredType) type).getTypeArguments();
            if (CONTAINERS.contains(libraryName(type)) && !contents.isEmpty()) {
                return contents.stream().allMatch(each -> isStable(each, records));
            }
            return VALUES.contains(libraryName(type));
        }
        if (!element.getKind().name().equals("RECORD")) {
            return defines(element, "hashCode"); // The calls in that method are checked like any others.
        }
        if (records.add(element)) { // A record may hold more of its own kind.
            for (VariableElement field : ElementFilter.fieldsIn(element.getEnclosedElements())) {
                if (!isStatic(field) && !isStable(field.asType(), records)) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Whether it is surely shown like `Node@1b6d`. */
    private boolean printsHash(TypeMirror type) {
        if (type == null || type.getKind() != TypeKind.DECLARED) {
            return type instanceof ArrayType;
        }
        TypeElement element = (TypeElement) ((DeclaredType) type).asElement();
        return reach.isOwn(element) && element.getKind().name().equals("CLASS") && !defines(element, "toString");
    }

    /** Whether one of the student's classes has that method, or inherits it from another of them. */
    private boolean defines(TypeElement type, String name) {
        if (!reach.isOwn(type) || type.getKind().isInterface()) {
            return false;
        }
        for (ExecutableElement method : ElementFilter.methodsIn(type.getEnclosedElements())) {
            if (method.getSimpleName().contentEquals(name) && method.getParameters().isEmpty()) {
                return true;
            }
        }
        return defines((TypeElement) ((DeclaredType) type.getSuperclass()).asElement(), name);
    }

    /** The simple name of a class of the JDK, and otherwise an empty string. */
    private String libraryName(TypeMirror type) {
        if (type == null || type.getKind() != TypeKind.DECLARED) {
            return "";
        }
        Element element = ((DeclaredType) type).asElement();
        return reach.isOwn(element) ? "" : element.getSimpleName().toString();
    }

    private static TypeMirror elementsOf(TypeMirror type, boolean deep) {
        if (!(type instanceof ArrayType)) {
            return type;
        }
        TypeMirror element = ((ArrayType) type).getComponentType();
        return deep ? elementsOf(element, true) : element;
    }

    private static boolean takesCharacters(ExecutableElement method) {
        return method.getParameters().get(0).asType().toString().equals("char[]");
    }

    private static boolean isStatic(Element member) {
        return member.getModifiers().contains(Modifier.STATIC);
    }

    private TypeMirror typeOf(Tree child) {
        return trees.getTypeMirror(new TreePath(getCurrentPath(), child));
    }
}
