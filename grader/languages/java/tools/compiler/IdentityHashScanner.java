package rungrader;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.WildcardType;
import javax.lang.model.util.ElementFilter;

/**
 * Detects code whose behaviour may depend on identity hashes, which vary with all that its JVM ran before. A hash
 * counts as stable only where the types prove it, so a raw or generic table is never stable.
 */
final class IdentityHashScanner extends UnitScanner {
    // These match simple names of the JDK's classes and methods.
    private static final String VALUES = "String|Boolean|Character|Byte|Short|Integer|Long|Float|Double|Big.*|BitSet";
    private static final String CONTAINERS = ".*List|Vector|Stack|Optional|.*Entry|(LinkedHash|Hash|Tree)?(Set|Map)";
    private static final String TABLES = "(Hash)?Set|(Concurrent|Hash|WeakHash)?Map|Hashtable";
    private static final String HASHING = "hash|hashCode|deepHashCode";
    private static final String PRINTING = "print|println|printf|format|formatted|append|valueOf";
    /** The records whose fields are being checked. */
    private final Set<Element> openRecords = new HashSet<>();
    private boolean found;

    IdentityHashScanner(Analysis analysis) {
        super(analysis);
    }

    /** Returns whether any of the sources makes an unstable table, or hashes or prints an object by its identity. */
    boolean findsAny() {
        scanAll();
        return found;
    }

    /** Flags a node that makes or extends an unstable table, or that hashes or prints an object by identity. */
    @Override
    public Void scan(Tree node, Void nothing) {
        if (node instanceof NewClassTree) {
            found |= isUnstableTable(typeOf(node));
        } else if (node instanceof ClassTree) {
            found |= isUnstableTable(((TypeElement) element(node)).getSuperclass());
        } else if (node instanceof MethodInvocationTree) {
            checkCall((MethodInvocationTree) node);
        } else if (node instanceof MemberReferenceTree) {
            checkMethodReference((ExecutableElement) element(node));
        } else if (node instanceof BinaryTree && node.getKind() == Tree.Kind.PLUS) {
            found |= printsHash(typeOf(((BinaryTree) node).getLeftOperand()));
            found |= printsHash(typeOf(((BinaryTree) node).getRightOperand()));
        } else if (node instanceof CompoundAssignmentTree) {
            found |= printsHash(typeOf(((CompoundAssignmentTree) node).getExpression()));
        }
        return super.scan(node, nothing);
    }

    /** Flags a method that may hash or make a table, as `X::method` does not show the types that it is used with. */
    private void checkMethodReference(ExecutableElement method) {
        found |= method.getSimpleName().toString().matches(HASHING);
        found |= method.getKind() == ElementKind.CONSTRUCTOR && isUnstableTable(method.getEnclosingElement().asType());
        found |= isInJdk(method) && isStatic(method) && holdsUnstableTable(method.getReturnType());
    }

    /** Flags a call that hashes or prints an object with an identity hash, or that returns a table of such objects. */
    private void checkCall(MethodInvocationTree call) {
        Element method = element(call.getMethodSelect());
        String name = method.getSimpleName().toString();
        if (call.getArguments().isEmpty() && !isStatic(method)) {
            Tree receiver = beforeDot(call.getMethodSelect());
            TypeMirror type = receiver == null ? method.getEnclosingElement().asType() : typeOf(receiver);
            found |= name.equals("hashCode") && !isStable(type) || name.equals("toString") && printsHash(type);
        } else if (isInJdk(method)) {
            found |= isStatic(method) && holdsUnstableTable(typeOf(call));
            boolean readsArrays = jdkName(method.getEnclosingElement().asType()).equals("Arrays");
            boolean printsObjects = name.matches(PRINTING) && !method.toString().contains("(char[]");
            for (Tree argument : call.getArguments()) {
                TypeMirror type = typeOf(argument);
                found |= printsObjects && printsHash(type);
                TypeMirror hashed = readsArrays ? itemType(type, name.equals("deepHashCode")) : type;
                found |= name.matches(HASHING) && !isStable(hashed);
            }
        }
    }

    /** Returns whether the type or one of its arguments is an unstable table, as `Collectors.groupingBy` may give. */
    private boolean holdsUnstableTable(TypeMirror type) {
        return isUnstableTable(type) || typeArguments(type).stream().anyMatch(this::holdsUnstableTable);
    }

    /** Returns whether it is a hash table whose iteration order may depend on identity hashes. */
    private boolean isUnstableTable(TypeMirror type) {
        if (jdkName(type).matches(TABLES)) {
            return typeArguments(type).isEmpty() || !isStable(typeArguments(type).get(0));
        }
        return jdkName(type).matches("IdentityHashMap|Properties");
    }

    /** Returns whether the type proves that `hashCode` depends only on an object's contents. */
    private boolean isStable(TypeMirror type) {
        TypeElement declared = classOf(type);
        if (declared == null) {
            boolean isBounded = type instanceof WildcardType && ((WildcardType) type).getExtendsBound() != null;
            return isBounded ? isStable(((WildcardType) type).getExtendsBound()) : type.getKind().isPrimitive();
        }
        if (jdkName(type).matches(CONTAINERS) && !typeArguments(type).isEmpty()) {
            return typeArguments(type).stream().allMatch(this::isStable);
        }
        if (!declared.getKind().name().equals("RECORD")) { // The calls in a `hashCode` are checked like any others.
            return jdkName(type).matches(VALUES) || defines(declared, "hashCode()");
        }
        if (!openRecords.add(declared)) { // It holds more of its own kind.
            return true;
        }
        boolean hasStableFields = ElementFilter.fieldsIn(declared.getEnclosedElements()).stream()
                .allMatch(field -> isStatic(field) || isStable(field.asType()));
        openRecords.remove(declared);
        return hasStableFields;
    }

    /** Returns whether a value of this type is certain to print like `Node@1b6d`. */
    private boolean printsHash(TypeMirror type) {
        TypeElement declared = classOf(type);
        if (declared == null) {
            return type instanceof ArrayType;
        }
        return !isInJdk(declared) && declared.getKind() == ElementKind.CLASS && !defines(declared, "toString()");
    }

    /** Returns whether a class outside the JDK has a method like `toString()`, or inherits it from another such. */
    private boolean defines(TypeElement type, String method) {
        if (isInJdk(type) || type.getKind().isInterface()) {
            return false;
        }
        return type.getEnclosedElements().stream().anyMatch(each -> each.toString().equals(method))
                || defines(classOf(type.getSuperclass()), method);
    }

    /** Returns the simple name of a class of the JDK, and "" for any other type. */
    private String jdkName(TypeMirror type) {
        return classOf(type) != null && isInJdk(classOf(type)) ? classOf(type).getSimpleName().toString() : "";
    }

    private static List<? extends TypeMirror> typeArguments(TypeMirror type) {
        return type instanceof DeclaredType ? ((DeclaredType) type).getTypeArguments() : List.of();
    }

    /** Returns an array's component type (with `deep`, the innermost), and any other type itself. */
    private static TypeMirror itemType(TypeMirror type, boolean deep) {
        TypeMirror item = type instanceof ArrayType ? ((ArrayType) type).getComponentType() : type;
        return deep && item instanceof ArrayType ? itemType(item, true) : item;
    }
}
