package rungrader;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.util.Trees;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;

/**
 * Rewrites unseeded generators, and collections whose order changes with each JVM, to use `Repeatable`. The JDK has no
 * setting for either. Lines keep their numbers.
 */
final class SeedRewriter extends UnitScanner {
    private static final String REPEATABLE = "rungrader.Repeatable";
    private static final String SEED = REPEATABLE + ".seed()";
    private static final Set<String> GENERATORS = Set.of("java.util.Random", "java.util.SplittableRandom");

    SeedRewriter(Trees trees) {
        super(trees);
    }

    /** Returns the class with a repeatable method of the same name and parameters, or null if none is needed. */
    private static String replacementFor(Element element) {
        if (!(element instanceof ExecutableElement)) {
            return null;
        }
        int arity = ((ExecutableElement) element).getParameters().size();
        switch (qualifiedName(element)) {
            case "java.lang.Math.random":
            case "java.lang.StrictMath.random":
            case "java.util.random.RandomGenerator.getDefault":
            case "java.util.stream.Collectors.toUnmodifiableSet":
            case "java.util.stream.Collectors.toUnmodifiableMap":
                return REPEATABLE;
            case "java.util.Collections.shuffle":
                return arity == 1 ? REPEATABLE : null;
            case "java.util.Set.of":
            case "java.util.Set.copyOf":
                return arity > 0 ? REPEATABLE + ".Sets" : null;
            case "java.util.Map.of":
                return arity > 2 ? REPEATABLE + ".Maps" : null;
            case "java.util.Map.ofEntries":
            case "java.util.Map.copyOf":
                return REPEATABLE + ".Maps";
            default:
                return null;
        }
    }

    private static boolean isUnseededConstructor(Element element) {
        return element instanceof ExecutableElement
                && element.getSimpleName().contentEquals("<init>")
                && ((ExecutableElement) element).getParameters().isEmpty()
                && GENERATORS.contains(element.getEnclosingElement().toString());
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree node, Void nothing) {
        ExpressionTree method = node.getMethodSelect();
        String replacement = replacementFor(element(method));
        if (replacement != null) {
            redirect(method, replacement);
        } else if (isUnseededConstructor(element(method)) && isInSource(node)) { // `super()`, unless javac added it.
            source.edit(end(node) - 1, end(node) - 1, SEED);
        }
        return super.visitMethodInvocation(node, nothing);
    }

    @Override
    public Void visitMemberReference(MemberReferenceTree node, Void nothing) {
        Element member = currentElement();
        String replacement = replacementFor(member);
        if (replacement != null) {
            replaceClassName(node.getQualifierExpression(), replacement);
        } else if (isUnseededConstructor(member)) {
            String factory = String.join("", REPEATABLE, "::new", member.getEnclosingElement().getSimpleName());
            source.edit(start(node), end(node), factory);
        }
        return super.visitMemberReference(node, nothing);
    }

    @Override
    public Void visitNewClass(NewClassTree node, Void nothing) {
        Element type = element(node.getIdentifier());
        if (node.getArguments().isEmpty() && type != null && GENERATORS.contains(type.toString())) {
            int inBrackets = source.text.indexOf('(', end(node.getIdentifier())) + 1;
            source.edit(inBrackets, inBrackets, SEED);
        }
        return super.visitNewClass(node, nothing);
    }
}
