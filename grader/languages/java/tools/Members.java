// The methods and fields of a class that the harness can use, with those that it inherits.
package rungrader;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

final class Members {
    private Members() {}

    /** A class's own come before those that it inherits, and the order is the same on every run. */
    static List<Executable> methods(Class<?> owner, String name) {
        List<Executable> found = new ArrayList<>();
        for (Class<?> type : ancestry(owner)) {
            Map<String, Method> sorted = new TreeMap<>();
            for (Method method : type.getDeclaredMethods()) {
                boolean isInherited = type == owner || !(type.isInterface() && isStatic(method));
                if (method.getName().equals(name) && isInherited && isUsable(method)) {
                    sorted.put(method.toString(), method);
                }
            }
            found.addAll(sorted.values());
        }
        return found;
    }

    /** Null if there is none. */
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

    /** The class, its superclasses, and then their interfaces. */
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

    /** The JDK lets only its public API be used, so an `ArrayList`'s iterator is reached through `Iterator`. */
    private static boolean isUsable(Member member) {
        Class<?> type = member.getDeclaringClass();
        if (!type.getModule().isNamed()) {
            return !member.isSynthetic();
        }
        boolean isPublic = Modifier.isPublic(member.getModifiers()) && Modifier.isPublic(type.getModifiers());
        return isPublic && !member.isSynthetic() && type.getModule().isExported(type.getPackageName());
    }
}
