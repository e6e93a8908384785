package rungrader;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;

/**
 * Redirects to the tools each call whose effect would differ from run to run, or from machine to machine: unseeded
 * generators, collections whose order changes with each JVM and, for suites, time-outs, sleep and `System.exit`.
 */
final class CallRedirector extends UnitScanner {
    private static final String REPEATABLE = "rungrader.Repeatable";
    private static final String EXITS = "rungrader.Exits";
    private static final String SLEEPS = "rungrader.SleepCounter";
    private static final String TIMEOUTS = "rungrader.JupiterTimeouts";
    private static final String SEED = REPEATABLE + ".seed()";
    private static final Set<String> GENERATORS = Set.of("java.util.Random", "java.util.SplittableRandom");
    /** For a static method, the class that has a repeatable one with the same name and parameters. */
    private static final Map<String, String> REPEATABLE_CLASSES = Map.of(
            "java.lang.Math.random", REPEATABLE,
            "java.lang.StrictMath.random", REPEATABLE,
            "java.util.Collections.shuffle", REPEATABLE,
            "java.util.random.RandomGenerator.getDefault", REPEATABLE,
            "java.util.stream.Collectors.toUnmodifiableSet", REPEATABLE,
            "java.util.stream.Collectors.toUnmodifiableMap", REPEATABLE,
            "java.util.Set.of", REPEATABLE + ".Sets",
            "java.util.Set.copyOf", REPEATABLE + ".Sets",
            "java.util.Map.ofEntries", REPEATABLE + ".Maps",
            "java.util.Map.copyOf", REPEATABLE + ".Maps");
    /** For a method, the class with the one that all code beside a suite calls instead. A receiver is passed first. */
    private static final Map<String, String> BESIDE_SUITES = Map.of(
            "java.lang.System.exit", EXITS,
            "java.lang.Runtime.exit", EXITS,
            "java.lang.Thread.sleep", SLEEPS,
            "java.util.concurrent.TimeUnit.sleep", SLEEPS);
    /** For a method, the one that a suite's own code calls instead. */
    private static final Map<String, String> IN_SUITES = Map.of(
            "java.lang.System.setSecurityManager", EXITS + ".setSecurityManager",
            "java.lang.SecurityManager.checkExit", EXITS + ".allow", // From JDK 24, it refuses every exit.
            "org.junit.jupiter.api.Assertions.assertTimeout", TIMEOUTS + ".within",
            "org.junit.jupiter.api.Assertions.assertTimeoutPreemptively", TIMEOUTS + ".within");
    private final boolean forSuites;

    CallRedirector(Analysis analysis, boolean forSuites) {
        super(analysis);
        this.forSuites = forSuites;
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree node, Void nothing) {
        ExpressionTree callee = node.getMethodSelect();
        Element method = element(callee);
        String name = qualifiedName(method);
        if (hasRepeatableVersion(method)) {
            changeClass(callee, REPEATABLE_CLASSES.get(name));
        } else if (name.equals("java.util.Map.of") && node.getArguments().size() > 2) {
            changeClass(callee, REPEATABLE + ".Maps");
            pairArguments(node);
        } else if (isUnseededConstructor(method) && isInSource(node)) { // `super()`, unless javac added it.
            source.edit(end(node) - 1, end(node) - 1, SEED);
        } else if (source.role == Source.Role.TEST && IN_SUITES.containsKey(name)) {
            replace(callee, IN_SUITES.get(name));
        } else if (forSuites && BESIDE_SUITES.containsKey(name) && isStatic(method)) {
            changeClass(callee, BESIDE_SUITES.get(name));
        } else if (forSuites && BESIDE_SUITES.containsKey(name) && beforeDot(callee) != null) {
            source.edit(start(node), start(node), BESIDE_SUITES.get(name) + "." + method.getSimpleName() + "(");
            source.edit(end(beforeDot(callee)), start(node.getArguments().get(0)), ", ");
        }
        return super.visitMethodInvocation(node, nothing);
    }

    @Override
    public Void visitMemberReference(MemberReferenceTree node, Void nothing) {
        Element method = currentElement();
        if (hasRepeatableVersion(method)) {
            replace(node.getQualifierExpression(), REPEATABLE_CLASSES.get(qualifiedName(method)));
        } else if (isUnseededConstructor(method)) {
            replace(node, REPEATABLE + "::new" + method.getEnclosingElement().getSimpleName());
        }
        return super.visitMemberReference(node, nothing);
    }

    /** Gives a seed to `new Random()` and `new SplittableRandom()`. */
    @Override
    public Void visitNewClass(NewClassTree node, Void nothing) {
        if (node.getArguments().isEmpty() && GENERATORS.contains(String.valueOf(element(node.getIdentifier())))) {
            int inBrackets = source.text.indexOf('(', end(node.getIdentifier())) + 1;
            source.edit(inBrackets, inBrackets, SEED);
        }
        return super.visitNewClass(node, nothing);
    }

    /**
     * Registers `JupiterTimeouts` on the named class around each annotation of JUnit 5, as any test may have a time-out
     * from the settings. It goes on the class because JUnit ignores an extension that is named on a fixture.
     */
    @Override
    public Void visitAnnotation(AnnotationTree node, Void nothing) {
        String annotation = qualifiedName(element(node.getAnnotationType()));
        if (source.role == Source.Role.TEST && annotation.startsWith("org.junit.jupiter.")) {
            for (Tree each : getCurrentPath()) {
                if (each instanceof ClassTree && ((ClassTree) each).getSimpleName().length() > 0) {
                    String extension = "@org.junit.jupiter.api.extension.ExtendWith(" + TIMEOUTS + ".class) ";
                    source.edit(start(each), start(each), extension);
                    break;
                }
            }
        }
        return super.visitAnnotation(node, nothing);
    }

    /** Makes a call of a static method go to the method of the same name in the class `replacement`. */
    private void changeClass(ExpressionTree callee, String replacement) {
        if (beforeDot(callee) == null) { // It is imported statically.
            source.edit(start(callee), start(callee), replacement + ".");
        } else if (element(beforeDot(callee)) instanceof TypeElement) {
            replace(beforeDot(callee), replacement);
        }
    }

    /** Rewrites the arguments `(k1, v1, k2, v2)` as `(Map.entry(k1, v1), Map.entry(k2, v2))`. */
    private void pairArguments(MethodInvocationTree call) {
        List<? extends ExpressionTree> arguments = call.getArguments();
        source.edit(end(call.getMethodSelect()), start(arguments.get(0)), "(java.util.Map.entry(");
        for (int key = 2; key < arguments.size(); key += 2) {
            source.edit(end(arguments.get(key - 1)), start(arguments.get(key)), "), java.util.Map.entry(");
        }
        source.edit(end(call) - 1, end(call), "))");
    }

    /** Returns whether `REPEATABLE_CLASSES` has the method. A `shuffle` that is given a generator needs no other. */
    private static boolean hasRepeatableVersion(Element method) {
        return REPEATABLE_CLASSES.containsKey(qualifiedName(method)) && !method.toString().matches("shuffle.*Random.*");
    }

    private static boolean isUnseededConstructor(Element element) {
        return element != null
                && element.getKind() == ElementKind.CONSTRUCTOR
                && ((ExecutableElement) element).getParameters().isEmpty()
                && GENERATORS.contains(element.getEnclosingElement().toString());
    }
}
