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

/**
 * Detects code whose behaviour may depend on identity hashes, which vary with all that its JVM ran before. A hash
 * counts as stable only where the types prove it, so a raw or generic table is never stable.
 */
final class IdentityHashScanner extends UnitScanner {
    private static final Set<String> VALUES = ReuseChecker.words(
            "String Boolean Character Byte Short Integer Long Float Double BigInteger BigDecimal BitSet");
    /** Their hash is made of those of their contents. */
    private static final Set<String> CONTAINERS = ReuseChecker.words("List ArrayList LinkedList Vector Stack Optional Entry "
            + "SimpleEntry SimpleImmutableEntry Set HashSet LinkedHashSet TreeSet Map HashMap LinkedHashMap TreeMap");
    private static final Set<String> TABLES = ReuseChecker.words("Set Map ConcurrentMap HashSet HashMap Hashtable WeakHashMap");
    private static final Set<String> NEVER_STABLE = ReuseChecker.words("IdentityHashMap Properties");
    private static final Set<String> HASHING = ReuseChecker.words("hash hashCode deepHashCode");
    private static final Set<String> PRINTING = ReuseChecker.words("print println printf format formatted append valueOf");

    boolean dependsOnHashes;
    private final ReuseChecker reuse;

    IdentityHashScanner(Trees trees, ReuseChecker reuse) {
        super(trees);
        this.reuse = reuse;
    }

    @Override
    public Void visitNewClass(NewClassTree node, Void nothing) {
        dependsOnHashes |= isUnstableTable(trees.getTypeMirror(getCurrentPath()));
        return super.visitNewClass(node, nothing);
    }

    @Override
    public Void visitClass(ClassTree node, Void nothing) {
        dependsOnHashes |= isUnstableTable(((TypeElement) currentElement()).getSuperclass());
        return super.visitClass(node, nothing);
    }

    /** A reference to a method does not show the types that it will be used with. */
    @Override
    public Void visitMemberReference(MemberReferenceTree node, Void nothing) {
        Element member = currentElement();
        if (member instanceof ExecutableElement && !reuse.isOutsideJdk(member)) {
            boolean constructs = node.getMode() == MemberReferenceTree.ReferenceMode.NEW;
            dependsOnHashes |= constructs && isUnstableTable(member.getEnclosingElement().asType());
            dependsOnHashes |= isStatic(member) && holdsUnstableTable(((ExecutableElement) member).getReturnType());
        }
        dependsOnHashes |= HASHING.contains(node.getName().toString());
        return super.visitMemberReference(node, nothing);
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree node, Void nothing) {
        Element method = element(node.getMethodSelect());
        if (method instanceof ExecutableElement) {
            checkCall(node, method);
        }
        return super.visitMethodInvocation(node, nothing);
    }

    @Override
    public Void visitBinary(BinaryTree node, Void nothing) {
        if (node.getKind() == Tree.Kind.PLUS) {
            dependsOnHashes |= printsHash(typeOf(node.getLeftOperand())) || printsHash(typeOf(node.getRightOperand()));
        }
        return super.visitBinary(node, nothing);
    }

    @Override
    public Void visitCompoundAssignment(CompoundAssignmentTree node, Void nothing) {
        dependsOnHashes |= printsHash(typeOf(node.getExpression()));
        return super.visitCompoundAssignment(node, nothing);
    }

    /** Flags a call that hashes or prints an object with an identity hash, or that returns a table of such objects. */
    private void checkCall(MethodInvocationTree call, Element method) {
        String name = method.getSimpleName().toString();
        if (call.getArguments().isEmpty() && !isStatic(method)) {
            TypeMirror receiver = call.getMethodSelect() instanceof MemberSelectTree
                    ? typeOf(((MemberSelectTree) call.getMethodSelect()).getExpression())
                    : method.getEnclosingElement().asType();
            dependsOnHashes |= name.equals("hashCode") && !isStable(receiver);
            dependsOnHashes |= name.equals("toString") && printsHash(receiver);
        }
        if (reuse.isOutsideJdk(method)) {
            return;
        }
        dependsOnHashes |= isStatic(method) && holdsUnstableTable(trees.getTypeMirror(getCurrentPath()));
        boolean readsArrays = method.getEnclosingElement().getSimpleName().contentEquals("Arrays");
        for (ExpressionTree argument : call.getArguments()) {
            TypeMirror type = typeOf(argument);
            if (HASHING.contains(name)) {
                dependsOnHashes |= !isStable(readsArrays ? elementsOf(type, name.equals("deepHashCode")) : type);
            } else if (PRINTING.contains(name) && !takesCharacters((ExecutableElement) method)) {
                dependsOnHashes |= printsHash(type);
            }
        }
    }

    /** Returns whether the type or one of its arguments is an unstable table, as `Collectors.groupingBy` may give. */
    private boolean holdsUnstableTable(TypeMirror type) {
        if (!(type instanceof DeclaredType)) {
            return false;
        }
        return isUnstableTable(type) || ((DeclaredType) type).getTypeArguments().stream().anyMatch(this::holdsUnstableTable);
    }

    /** Returns whether it is a hash table whose iteration order may depend on identity hashes. */
    private boolean isUnstableTable(TypeMirror type) {
        String name = libraryName(type);
        if (!TABLES.contains(name)) {
            return NEVER_STABLE.contains(name);
        }
        List<? extends TypeMirror> arguments = ((DeclaredType) type).getTypeArguments();
        return arguments.isEmpty() || !isStable(arguments.get(0));
    }

    /** Returns whether the type proves that `hashCode` depends only on an object's contents. */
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
        if (!reuse.isOutsideJdk(element)) {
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

    /** Returns whether a value of this type is certain to print like `Node@1b6d`. */
    private boolean printsHash(TypeMirror type) {
        if (type == null || type.getKind() != TypeKind.DECLARED) {
            return type instanceof ArrayType;
        }
        TypeElement element = (TypeElement) ((DeclaredType) type).asElement();
        return reuse.isOutsideJdk(element) && element.getKind().name().equals("CLASS") && !defines(element, "toString");
    }

    /** Returns whether a class outside the JDK has that method, or inherits it from another such class. */
    private boolean defines(TypeElement type, String name) {
        if (!reuse.isOutsideJdk(type) || type.getKind().isInterface()) {
            return false;
        }
        for (ExecutableElement method : ElementFilter.methodsIn(type.getEnclosedElements())) {
            if (method.getSimpleName().contentEquals(name) && method.getParameters().isEmpty()) {
                return true;
            }
        }
        return defines((TypeElement) ((DeclaredType) type.getSuperclass()).asElement(), name);
    }

    /** Returns the simple name of a class of the JDK, and "" for any other type. */
    private String libraryName(TypeMirror type) {
        if (type == null || type.getKind() != TypeKind.DECLARED) {
            return "";
        }
        Element element = ((DeclaredType) type).asElement();
        return reuse.isOutsideJdk(element) ? "" : element.getSimpleName().toString();
    }

    /** Returns an array's component type (with `deep`, the innermost), and any other type itself. */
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
}
