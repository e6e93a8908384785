// Whether a submission can touch anything that a new class loader does not renew. If it can, each case gets a new JVM.
package rungrader;

import java.util.HashSet;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.ModuleElement;
import javax.lang.model.element.PackageElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.Elements;

final class Reach {
    private static final Set<String> PACKAGES = words(
            "java.lang java.io java.math java.nio.charset java.util java.util.function java.util.regex java.util.stream");
    /** Classes of those packages that hold state of the whole JVM, start threads, or lead to reflection. */
    private static final Set<String> CLASSES = words("Class ClassLoader ClassValue Console Currency FileDescriptor IO "
            + "InheritableThreadLocal Module ModuleLayer ObjectInputFilter ObjectInputStream ObjectOutputStream "
            + "ObjectStreamClass Process ProcessBuilder ProcessHandle ResourceBundle Runtime SecurityManager "
            + "ServiceLoader StackWalker StreamSupport System Thread ThreadGroup ThreadLocal TimeZone Timer");
    private static final Set<String> EXCEPTIONS = words("System.in System.out System.err System.setIn System.setOut "
            + "System.setErr System.exit System.arraycopy System.currentTimeMillis System.nanoTime System.getProperty "
            + "System.getenv System.lineSeparator Class.getName Class.getSimpleName");
    private static final Set<String> METHODS = words("intern setDefault deleteOnExit getChannel getFD toPath parallel "
            + "parallelStream parallelSort parallelPrefix parallelSetAll parallelMultiply gather");

    boolean harmless = true;
    /** The top-level classes of the student's sources, and of the course's. */
    final Set<Element> students = new HashSet<>();
    final Set<Element> provided = new HashSet<>();
    private final Elements elements;

    Reach(Elements elements) {
        this.elements = elements;
    }

    static Set<String> words(String text) {
        return Set.of(text.split(" "));
    }

    /** Whether it is the student's or the course's, and not the JDK's. */
    boolean isOwn(Element element) {
        ModuleElement module = elements.getModuleOf(element);
        return module == null || module.isUnnamed();
    }

    boolean isStudents(Element element) {
        return students.contains(topLevelClass(element));
    }

    private boolean isInJar(Element element) {
        Element type = topLevelClass(element);
        return type != null && isOwn(type) && !students.contains(type) && !provided.contains(type);
    }

    /** Null for what lies in no class of a package, such as an array's length. */
    private static Element topLevelClass(Element element) {
        Element outer = element;
        while (outer != null && !(outer instanceof TypeElement && outer.getEnclosingElement() instanceof PackageElement)) {
            outer = outer.getEnclosingElement();
        }
        return outer;
    }

    boolean extendsLibrary(TypeElement type) {
        TypeMirror parent = type.getSuperclass();
        boolean plain = parent.getKind() != TypeKind.DECLARED || parent.toString().equals("java.lang.Object");
        return isOwn(type) && (!plain || type.getInterfaces().stream().anyMatch(each -> !isOwn(((DeclaredType) each).asElement())));
    }

    void declare(ExecutableElement method) {
        harmless &= !method.getSimpleName().contentEquals("finalize");
    }

    /** A path like /dev/stdin leads to the descriptors of the JVM itself. */
    void mention(Object constant) {
        harmless &= !(constant instanceof String && ((String) constant).matches("/(dev|proc)(/.*)?"));
    }

    void touch(Element element) {
        harmless &= !isInJar(element); // Without its source, there is no telling what it does.
        if (element == null || element instanceof PackageElement || element instanceof TypeElement || isOwn(element)) {
            return;
        }
        Element owner = element.getEnclosingElement();
        if (owner instanceof TypeElement && owner.getEnclosingElement() != null) {
            while (owner.getEnclosingElement() instanceof TypeElement) {
                owner = owner.getEnclosingElement();
            }
            String className = owner.getSimpleName().toString();
            String member = element.getSimpleName().toString();
            boolean ordinary = PACKAGES.contains(elements.getPackageOf(owner).getQualifiedName().toString())
                    && !CLASSES.contains(className)
                    && !METHODS.contains(member);
            harmless &= ordinary || className.equals("Array") && member.equals("length")
                    || EXCEPTIONS.contains(String.join(".", className, member));
        }
    }
}
