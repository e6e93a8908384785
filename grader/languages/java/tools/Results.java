// What a student's method returned → plain data, in the form of grader/model/wire.py.
package rungrader;

import java.lang.reflect.Array;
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
    private long items = 500_000;
    private long characters = 6_000_000;

    private static final class TooLarge extends RuntimeException {
        TooLarge(String description) {
            super(description);
        }
    }

    static Object plain(Object value) {
        try {
            return new Results().encode(value);
        } catch (TooLarge error) {
            return Json.object("foreign", error.getMessage());
        }
    }

    private Object encode(Object value) {
        if (value == null || value instanceof Boolean) {
            return value;
        }
        Class<?> type = value.getClass();
        // A subclass without methods, such as `new ArrayList<>() {{ ... }}` makes, is just its parent.
        Class<?> judged = type.getClassLoader() != null && !type.isArray() && type.getDeclaredMethods().length == 0 ? type.getSuperclass() : type;
        if (judged.getClassLoader() != null && !type.isArray()) {
            return foreign(type);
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
            return Double.isFinite(number) ? (Object) number : Json.object("float", Double.toString(number));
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
        return value instanceof Map.Entry ? Json.object("tuple", pair((Map.Entry<?, ?>) value)) : foreign(value.getClass());
    }

    private List<Object> pair(Map.Entry<?, ?> entry) {
        spend(1, 0);
        return Arrays.asList(encode(entry.getKey()), encode(entry.getValue()));
    }

    private static Object foreign(Class<?> type) {
        return Json.object("foreign", "an object of the class ".concat(type.getName().replaceAll(".*\\.", "")));
    }

    private void spend(long someItems, long someCharacters) {
        items -= someItems;
        characters -= someCharacters;
        if (items < 0 || characters < 0) {
            throw new TooLarge("a value too large to compare");
        }
    }
}
