package rungrader;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/** Finds and calls a class's `main`, by the rules of this JDK's `java` command. */
final class MainMethod {
    /** From JDK 25 on, `main` need not be static or take arguments. */
    private static final boolean HAS_SHORT_FORMS = Runtime.version().feature() >= 25;

    private MainMethod() {}

    /** Initializes the class and calls its `main`. Throws `MissingException` if `java` would find none. */
    static void call(Class<?> entry, String[] args) throws ReflectiveOperationException, MissingException {
        Method main = find(entry, String[].class);
        if (HAS_SHORT_FORMS && (main == null || !isLaunchable(main))) {
            Method withoutArguments = find(entry);
            main = withoutArguments != null && isLaunchable(withoutArguments) ? withoutArguments : main;
        }
        if (main == null || !(Members.isStatic(main) || HAS_SHORT_FORMS && isLaunchable(main))) {
            String forms = HAS_SHORT_FORMS ? "`void main()` or " : "";
            throw new MissingException(
                    entry.getName() + " needs a method " + forms + "`public static void main(String[] args)`.");
        }
        main.setAccessible(true);
        Class.forName(entry.getName(), true, entry.getClassLoader()); // An inherited `main` would not initialize it.
        Object[] arguments = main.getParameterCount() == 0 ? new Object[0] : new Object[] {args};
        main.invoke(Members.isStatic(main) ? null : instance(entry), arguments);
    }

    /** Returns the class's own or inherited `main` with these parameters, or null. */
    private static Method find(Class<?> entry, Class<?>... parameters) {
        for (Executable each : Members.methods(entry, "main")) {
            if (Arrays.equals(each.getParameterTypes(), parameters)) {
                return each.getDeclaringClass() == entry || isLaunchable((Method) each) ? (Method) each : null;
            }
        }
        return null;
    }

    /** Constructs the object on which a `main` that is not static is called. */
    private static Object instance(Class<?> entry) throws ReflectiveOperationException, MissingException {
        for (Constructor<?> constructor : entry.getDeclaredConstructors()) {
            boolean isUsable = constructor.getParameterCount() == 0 && !Modifier.isPrivate(constructor.getModifiers());
            if (isUsable && !Modifier.isAbstract(entry.getModifiers())) {
                constructor.setAccessible(true);
                return constructor.newInstance();
            }
        }
        throw new MissingException("Make `main` static, or give " + entry.getName()
                + " a constructor that takes no arguments and is not private.");
    }

    /** Returns whether the `java` command accepts a `main` with this one's result type and visibility. */
    private static boolean isLaunchable(Method method) {
        return method.getReturnType() == void.class && !Modifier.isPrivate(method.getModifiers());
    }
}
