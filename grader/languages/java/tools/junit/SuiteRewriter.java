package rungrader;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.Trees;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;

/** Redirects the calls that would make a suite depend on the machine: time-outs, sleep, and catching `System.exit`. */
final class SuiteRewriter extends UnitScanner {
    private static final String EXITS = "rungrader.Exits";
    private static final String SLEEPS = "rungrader.SleepCounter";
    private static final String TIMEOUTS = "rungrader.JupiterTimeouts";

    SuiteRewriter(Trees trees) {
        super(trees);
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree node, Void nothing) {
        ExpressionTree method = node.getMethodSelect();
        String name = qualifiedName(element(method));
        if (name.equals("java.lang.System.exit")) {
            redirect(method, EXITS);
        } else if (name.equals("java.lang.Runtime.exit")) {
            source.edit(start(method), end(method), EXITS + ".exit");
        } else if (name.equals("java.lang.Thread.sleep")) {
            redirect(method, SLEEPS);
        } else if (name.equals("java.util.concurrent.TimeUnit.sleep") && method instanceof MemberSelectTree) {
            Element unit = element(((MemberSelectTree) method).getExpression());
            if (unit != null && unit.getKind() == ElementKind.ENUM_CONSTANT) {
                source.edit(start(method), end(method), SLEEPS + ".in(\"" + unit.getSimpleName() + "\").sleep");
            }
        } else if (source.role == Source.Role.TEST) {
            redirectInTest(method, name);
        }
        return super.visitMethodInvocation(node, nothing);
    }

    private void redirectInTest(ExpressionTree method, String name) {
        if (name.equals("java.lang.System.setSecurityManager")) {
            redirect(method, EXITS);
        } else if (name.equals("java.lang.SecurityManager.checkExit")) { // From JDK 24, it refuses every exit.
            source.edit(start(method), end(method), EXITS + ".allow");
        } else if (name.startsWith("org.junit.jupiter.api.Assertions.assertTimeout")) {
            source.edit(start(method), end(method), TIMEOUTS + ".within");
        }
    }

    @Override
    public Void visitAnnotation(AnnotationTree node, Void nothing) {
        if (source.role == Source.Role.TEST && qualifiedName(element(node.getAnnotationType())).startsWith("org.junit.jupiter.")) {
            addTimeoutExtension();
        }
        return super.visitAnnotation(node, nothing);
    }

    /**
     * Registers `JupiterTimeouts` on the nearest named class, as any test may have a time-out from the settings. It
     * goes on the class because JUnit ignores an extension that is named on a fixture.
     */
    private void addTimeoutExtension() {
        for (Tree each : getCurrentPath()) {
            if (each instanceof ClassTree && ((ClassTree) each).getSimpleName().length() > 0) {
                source.edit(start(each), start(each), "@org.junit.jupiter.api.extension.ExtendWith(" + TIMEOUTS + ".class) ");
                return;
            }
        }
    }
}
