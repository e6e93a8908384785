package rungrader;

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

    /** Replaces `runtime.exit(status)`. */
    public static void exit(Runtime runtime, int status) {
        exit(status);
    }

    /** Replaces `System.exit`. It asks the manager's own `checkExit` by reflection, as a JDK may lack the class. */
    public static void exit(int status) {
        if (manager != null) {
            Method check = (Method) Members.methods(manager.getClass(), "checkExit").get(0);
            if (!check.getDeclaringClass().getModule().isNamed()) {
                ErrorReplies.invokeUnchecked(check, manager, status);
            }
        }
        System.exit(status);
    }
}
