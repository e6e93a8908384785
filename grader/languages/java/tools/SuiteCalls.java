// Points the calls that would make a suite depend on the machine at stand-ins: time-outs, and catching `System.exit`.
package rungrader;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.util.Trees;

final class SuiteCalls extends Rewriter {
    private static final String EXITS = "rungrader.Exits";
    private static final String TIMEOUTS = "rungrader.JupiterTimeouts";

    SuiteCalls(Trees trees, CompilationUnitTree unit, Source source) {
        super(trees, unit, source);
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree node, Void nothing) {
        ExpressionTree method = node.getMethodSelect();
        String name = qualifiedName(element(method));
        if (name.equals("java.lang.System.exit")) {
            redirect(method, EXITS);
        } else if (name.equals("java.lang.Runtime.exit")) {
            source.edit(start(method), end(method), EXITS + ".exit");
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
        if (qualifiedName(element(node.getAnnotationType())).equals("org.junit.jupiter.api.Timeout")) {
            source.edit(start(node), start(node), "@org.junit.jupiter.api.extension.ExtendWith(" + TIMEOUTS + ".class) ");
        }
        return super.visitAnnotation(node, nothing);
    }
}
