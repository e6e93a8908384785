// Finds where a source uses a generator without a seed, or a collection whose order changes with each JVM, and
// rewrites it to use `Repeatable`. The JDK has no setting for either. Lines keep their numbers.
package rungrader;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.util.Trees;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;

final class Seeding extends Rewriter {
    private static final String STAND_INS = "rungrader.Repeatable";
    private static final String SEED = STAND_INS + ".seed()";
    private static final Set<String> GENERATORS = Set.of("java.util.Random", "java.util.SplittableRandom");

    Seeding(Trees trees, CompilationUnitTree unit, Source source) {
        super(trees, unit, source);
    }

    /** The class that has a repeatable method of the same name and parameters, or null. */
    private static String standIn(Element element) {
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
                return STAND_INS;
            case "java.util.Collections.shuffle":
                return arity == 1 ? STAND_INS : null;
            case "java.util.Set.of":
            case "java.util.Set.copyOf":
                return arity > 0 ? STAND_INS + ".Sets" : null;
            case "java.util.Map.of":
                return arity > 2 ? STAND_INS + ".Maps" : null;
            case "java.util.Map.ofEntries":
            case "java.util.Map.copyOf":
                return STAND_INS + ".Maps";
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
        String standIn = standIn(element(method));
        if (standIn != null) {
            redirect(method, standIn);
        } else if (isUnseededConstructor(element(method)) && end(node) > 0) { // `super()`, unless javac added it.
            source.edit(end(node) - 1, end(node) - 1, SEED);
        }
        return super.visitMethodInvocation(node, nothing);
    }

    @Override
    public Void visitMemberReference(MemberReferenceTree node, Void nothing) {
        Element member = trees.getElement(getCurrentPath());
        String standIn = standIn(member);
        if (standIn != null) {
            replaceClassName(node.getQualifierExpression(), standIn);
        } else if (isUnseededConstructor(member)) {
            String factory = String.join("", STAND_INS, "::new", member.getEnclosingElement().getSimpleName());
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
