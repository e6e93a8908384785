// What a student's method returned → plain data and handles, in the forms of docs/protocol.md.
package rungrader;

import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

final class Results {
    private static final int DEEPEST = 100;
    private final List<Object> path = new ArrayList<>();
    private final Handles handles;
    private final List<?> classes;
    private long items = 500_000;
    private long characters = 6_000_000;

    private static final class TooLarge extends RuntimeException {
        TooLarge(String description) {
            super(description);
        }
    }

    private Results(Handles handles, List<?> classes) {
        this.handles = handles;
        this.classes = classes;
    }

    /** A value of one of the declared `classes` is an object, even if it is a collection too. */
    static Object plain(Object value, Handles handles, List<?> classes) {
        try {
            return new Results(handles, classes).encode(value);
        } catch (TooLarge error) {
            return Json.object("foreign", error.getMessage());
        }
    }

    private Object encode(Object value) {
        if (value == null || value instanceof Boolean) {
            return value;
        }
        if (isObject(value.getClass())) {
            return handle(value);
        }
        if (value instanceof String || value instanceof Character) {
            spend(0, value.toString().length());
            return value.toString();
        }
        if (value instanceof BigInteger) {
            spend(0, ((BigInteger) value).bitLength() / 4);
            return Json.object("int", ((BigInteger) value).toString(16));
        }
        if (value instanceof Double || value instanceof Float || value instanceof BigDecimal) {
            double number = Double.parseDouble(value.toString());
            return Double.isFinite(number) ? (Object) number : Json.object("float", Double.isNaN(number) ? "nan" : number > 0 ? "inf" : "-inf");
        }
        if (value instanceof Number) {
            return ((Number) value).longValue();
        }
        if (value instanceof Optional) {
            return encode(((Optional<?>) value).orElse(null));
        }
        for (Object outer : path) {
            if (outer == value) {
                throw new TooLarge("a collection that contains itself");
            }
        }
        if (path.size() >= DEEPEST) {
            throw new TooLarge("a value nested too deeply");
        }
        path.add(value);
        Object encoded = container(value);
        path.remove(path.size() - 1);
        return encoded;
    }

    private Object container(Object value) {
        List<Object> members = new ArrayList<>();
        if (value.getClass().isArray()) {
            spend(Array.getLength(value), 0);
            for (int i = 0; i < Array.getLength(value); i++) {
                members.add(encode(Array.get(value, i)));
            }
            return members;
        }
        if (value instanceof Collection) {
            for (Object item : (Collection<?>) value) {
                spend(1, 0);
                members.add(encode(item));
            }
            return value instanceof Set ? Json.object("set", members) : members;
        }
        if (value instanceof Map) {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                members.add(pair(entry));
            }
            return Json.object("dict", members);
        }
        return value instanceof Map.Entry ? Json.object("tuple", pair((Map.Entry<?, ?>) value)) : handle(value);
    }

    private List<Object> pair(Map.Entry<?, ?> entry) {
        spend(1, 0);
        return Arrays.asList(encode(entry.getKey()), encode(entry.getValue()));
    }

    private boolean isObject(Class<?> type) {
        if (type.getClassLoader() == null || type.isArray()) {
            return false;
        }
        // A subclass without methods, such as `new ArrayList<>() {{ ... }}` makes, is just its parent.
        return type.getSuperclass().getClassLoader() != null
                || type.getSuperclass() == Object.class
                || type.getDeclaredMethods().length > 0
                || classes.contains(type.getSimpleName());
    }

    private Object handle(Object value) {
        return Json.object("object", List.of(handles.number(value), nameOf(value.getClass())));
    }

    /** A lambda's own name differs from run to run, so a class without a name goes by what it implements or extends. */
    static String nameOf(Class<?> type) {
        if (type.isAnonymousClass() || type.isSynthetic() || Proxy.isProxyClass(type)) {
            return nameOf(type.getInterfaces().length > 0 ? type.getInterfaces()[0] : type.getSuperclass());
        }
        return type.getSimpleName();
    }

    private void spend(long someItems, long someCharacters) {
        items -= someItems;
        characters -= someCharacters;
        if (items < 0 || characters < 0) {
            throw new TooLarge("a value too large to compare");
        }
    }
}
