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

/** Encodes what a student's method returned as plain data and handles. See docs/contributors/protocol.md. */
final class ResultEncoder {
    private static final int MAX_DEPTH = 100;
    private final List<Object> enclosing = new ArrayList<>();
    private final Handles handles;
    private final List<?> classes;
    private long itemsLeft = 500_000;
    private long charactersLeft = 6_000_000;

    private static final class TooLarge extends RuntimeException {
        TooLarge(String description) {
            super(description);
        }
    }

    private ResultEncoder(Handles handles, List<?> classes) {
        this.handles = handles;
        this.classes = classes;
    }

    /** Returns a value as JSON data. An object of one of `classes` becomes a handle, even if it is a collection. */
    static Object toJson(Object value, Handles handles, List<?> classes) {
        try {
            return new ResultEncoder(handles, classes).encode(value);
        } catch (TooLarge error) {
            return Json.object("foreign", error.getMessage());
        }
    }

    /** Returns one value as JSON data. Throws `TooLarge` if it is too large or deep, or contains itself. */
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
            if (Double.isFinite(number)) {
                return number;
            }
            return Json.object("float", Double.toString(number).replace("NaN", "nan").replace("Infinity", "inf"));
        }
        if (value instanceof Number) {
            return ((Number) value).longValue();
        }
        if (value instanceof Optional) {
            return encode(((Optional<?>) value).orElse(null));
        }
        for (Object outer : enclosing) {
            if (outer == value) {
                throw new TooLarge("a collection that contains itself");
            }
        }
        if (enclosing.size() >= MAX_DEPTH) {
            throw new TooLarge("a value nested too deeply");
        }
        enclosing.add(value);
        Object encoded = container(value);
        enclosing.remove(enclosing.size() - 1);
        return encoded;
    }

    /** Encodes an array, collection, map or map entry by its contents, and anything else as a handle. */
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

    /** Encodes a map's entry as a list of its key and its value. */
    private List<Object> pair(Map.Entry<?, ?> entry) {
        spend(1, 0);
        return Arrays.asList(encode(entry.getKey()), encode(entry.getValue()));
    }

    /** Returns whether values of this class become handles whatever they extend, as they may run the student's code. */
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

    /** Returns the JSON for an object that stays in the JVM: its number and the name of its class. */
    private Object handle(Object value) {
        return Json.object("object", List.of(handles.number(value), nameOf(value.getClass())));
    }

    /** Returns a class's simple name or, for a lambda or an anonymous class, that of its interface or parent. */
    static String nameOf(Class<?> type) {
        if (type.isAnonymousClass() || type.isSynthetic() || Proxy.isProxyClass(type)) {
            return nameOf(type.getInterfaces().length > 0 ? type.getInterfaces()[0] : type.getSuperclass());
        }
        return type.getSimpleName();
    }

    /** Counts items and characters against the size limits, and throws once one is passed. */
    private void spend(long items, long characters) {
        itemsLeft -= items;
        charactersLeft -= characters;
        if (itemsLeft < 0 || charactersLeft < 0) {
            throw new TooLarge("a value too large to compare");
        }
    }
}
