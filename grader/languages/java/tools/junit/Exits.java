package rungrader;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** Emulates the security manager with which a suite catches `System.exit`, as newer JDKs refuse to install one. */
public final class Exits {
    private static volatile Object manager;

    private Exits() {}

    public static void setSecurityManager(Object next) {
        manager = next;
    }

    /** Replaces `SecurityManager.checkExit`, and allows every exit. */
    public static void allow(int status) {}

    public static void exit(int status) {
        if (manager != null) {
            callCheckExit(manager, status);
        }
        System.exit(status);
    }

    /** Calls the manager's own `checkExit`, if any, by reflection, as a later JDK may lack the class. */
    private static void callCheckExit(Object manager, int status) {
        try {
            Method check = manager.getClass().getMethod("checkExit", int.class);
            if (!check.getDeclaringClass().getModule().isNamed()) {
                check.setAccessible(true);
                check.invoke(manager, status);
            }
        } catch (InvocationTargetException refused) {
            throw ErrorReplies.<RuntimeException>unchecked(refused.getCause());
        } catch (ReflectiveOperationException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
