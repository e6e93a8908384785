// Lets a suite catch `System.exit` with a security manager, which newer JDKs refuse to install. See `SuiteCalls`.
package rungrader;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

public final class Exits {
    private static volatile Object manager;

    private Exits() {}

    public static void setSecurityManager(Object next) {
        manager = next;
    }

    public static void allow(int status) {}

    public static void exit(int status) {
        if (manager != null) {
            ask(manager, status);
        }
        System.exit(status);
    }

    /** By reflection, as a later JDK may not have the class. */
    private static void ask(Object manager, int status) {
        try {
            Method check = manager.getClass().getMethod("checkExit", int.class);
            if (!check.getDeclaringClass().getModule().isNamed()) {
                check.setAccessible(true);
                check.invoke(manager, status);
            }
        } catch (InvocationTargetException refused) {
            throw Errors.<RuntimeException>unchecked(refused.getCause());
        } catch (ReflectiveOperationException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
