package rungrader;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Looks up the methods and fields of a class that the harness can use, with those that it inherits. */
final class Members {
    private Members() {}

    /** Returns the methods with this name, the class's own before inherited ones, in the same order on every run. */
    static List<Executable> methods(Class<?> owner, String name) {
        List<Executable> found = new ArrayList<>();
        for (Class<?> type : ancestry(owner)) {
            int first = found.size();
            for (Method method : type.getDeclaredMethods()) {
                boolean isInherited = type == owner || !(type.isInterface() && isStatic(method));
                if (method.getName().equals(name) && isInherited && isUsable(method)) {
                    found.add(method);
                }
            }
            if (found.size() > first + 1) { // The first lambda costs a JVM more time than most cases take.
                found.subList(first, found.size()).sort(Comparator.comparing(Executable::toString));
            }
        }
        return found;
    }

    /** Returns the class's own or inherited field with this name, or null. */
    static Field field(Class<?> owner, String name) {
        for (Class<?> type : ancestry(owner)) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals(name) && isUsable(field)) {
                    return field;
                }
            }
        }
        return null;
    }

    /** Returns the class, its superclasses, and then their interfaces. */
    static List<Class<?>> ancestry(Class<?> owner) {
        List<Class<?>> types = new ArrayList<>();
        for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
            types.add(type);
        }
        for (int next = 0; next < types.size(); next++) {
            for (Class<?> each : types.get(next).getInterfaces()) {
                if (!types.contains(each)) {
                    types.add(each);
                }
            }
        }
        return types;
    }

    static boolean isStatic(Member member) {
        return Modifier.isStatic(member.getModifiers());
    }

    /** Returns whether reflection may use a member: one that is not synthetic and, in the JDK, is public API. */
    private static boolean isUsable(Member member) {
        Class<?> type = member.getDeclaringClass();
        if (!type.getModule().isNamed()) {
            return !member.isSynthetic();
        }
        boolean isPublic = Modifier.isPublic(member.getModifiers()) && Modifier.isPublic(type.getModifiers());
        return isPublic && !member.isSynthetic() && type.getModule().isExported(type.getPackageName());
    }
}
