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

/** Checks whether code can touch state that a new class loader does not reset, which rules out reusing its JVM. */
final class ReuseChecker {
    private static final Set<String> SAFE_PACKAGES = words(
            "java.lang java.io java.math java.nio.charset java.util java.util.function java.util.regex java.util.stream");
    /** The classes of those packages that hold state of the whole JVM, start threads, or lead to reflection. */
    private static final Set<String> UNSAFE_CLASSES = words("Class ClassLoader ClassValue Console Currency FileDescriptor IO "
            + "InheritableThreadLocal Module ModuleLayer ObjectInputFilter ObjectInputStream ObjectOutputStream "
            + "ObjectStreamClass Process ProcessBuilder ProcessHandle ResourceBundle Runtime SecurityManager "
            + "ServiceLoader StackWalker StreamSupport System Thread ThreadGroup ThreadLocal TimeZone Timer");
    private static final Set<String> SAFE_MEMBERS = words("System.in System.out System.err System.setIn System.setOut "
            + "System.setErr System.exit System.arraycopy System.currentTimeMillis System.nanoTime System.getProperty "
            + "System.getenv System.lineSeparator Class.getName Class.getSimpleName Array.length");
    private static final Set<String> UNSAFE_METHODS = words("intern setDefault deleteOnExit getChannel getFD toPath parallel "
            + "parallelStream parallelSort parallelPrefix parallelSetAll parallelMultiply gather");

    boolean isReusable = true;
    /** The top-level classes of the student's sources, and of the course's. */
    final Set<Element> students = new HashSet<>();
    final Set<Element> provided = new HashSet<>();
    private final Elements elements;

    ReuseChecker(Elements elements) {
        this.elements = elements;
    }

    static Set<String> words(String text) {
        return Set.of(text.split(" "));
    }

    /** Returns whether it is the student's or the course's, and not the JDK's. */
    boolean isOutsideJdk(Element element) {
        ModuleElement module = elements.getModuleOf(element);
        return module == null || module.isUnnamed();
    }

    boolean isStudents(Element element) {
        return students.contains(topLevelClass(element));
    }

    private boolean isInJar(Element element) {
        Element type = topLevelClass(element);
        return type != null && isOutsideJdk(type) && !students.contains(type) && !provided.contains(type);
    }

    /** Returns the top-level class around an element, or null if there is none, as for an array's `length`. */
    private static Element topLevelClass(Element element) {
        Element outer = element;
        while (outer != null && !(outer instanceof TypeElement && outer.getEnclosingElement() instanceof PackageElement)) {
            outer = outer.getEnclosingElement();
        }
        return outer;
    }

    /** Returns whether a class outside the JDK has a superclass other than Object, or an interface of the JDK. */
    boolean extendsLibrary(TypeElement type) {
        TypeMirror parent = type.getSuperclass();
        boolean hasSuperclass = parent.getKind() == TypeKind.DECLARED && !parent.toString().equals("java.lang.Object");
        boolean implementsJdk = type.getInterfaces().stream().anyMatch(each -> !isOutsideJdk(((DeclaredType) each).asElement()));
        return isOutsideJdk(type) && (hasSuperclass || implementsJdk);
    }

    /** Rules out reuse for a finalizer, which could run during a later case. */
    void checkDeclaration(ExecutableElement method) {
        isReusable &= !method.getSimpleName().contentEquals("finalize");
    }

    /** Rules out reuse for a path like /dev/stdin, which leads to the JVM's own descriptors. */
    void checkLiteral(Object constant) {
        isReusable &= !(constant instanceof String && ((String) constant).matches("/(dev|proc)(/.*)?"));
    }

    /** Rules out reuse if the element is in a jar, or is a member of the JDK that is not known to be safe. */
    void checkUse(Element element) {
        isReusable &= !isInJar(element); // Without its source, there is no telling what it does.
        if (element == null || element instanceof PackageElement || element instanceof TypeElement || isOutsideJdk(element)) {
            return;
        }
        Element owner = element.getEnclosingElement();
        if (owner instanceof TypeElement && owner.getEnclosingElement() != null) {
            while (owner.getEnclosingElement() instanceof TypeElement) {
                owner = owner.getEnclosingElement();
            }
            String className = owner.getSimpleName().toString();
            String member = element.getSimpleName().toString();
            boolean isSafe = SAFE_PACKAGES.contains(elements.getPackageOf(owner).getQualifiedName().toString())
                    && !UNSAFE_CLASSES.contains(className)
                    && !UNSAFE_METHODS.contains(member);
            isReusable &= isSafe || SAFE_MEMBERS.contains(String.join(".", className, member));
        }
    }
}
