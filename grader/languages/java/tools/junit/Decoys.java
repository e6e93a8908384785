package rungrader;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Makes objects that are certain to differ from a given one. An `equals` that accepts them all compares nothing. */
final class Decoys {
    /** One alone might be equal by chance, as for angles or fractions. */
    private static final int COUNT = 12;
    private final Random random = new Random(0);
    private final CaseLoader loader;
    private final Collection<?> stateful;

    Decoys(CaseLoader loader, Collection<?> stateful) {
        this.loader = loader;
        this.stateful = stateful;
    }

    /**
     * Returns objects of the same kind with other values. All objects of a class may rightly be equal, such as the
     * empty nodes of a tree, so unless the reference shows that they differ there is also one of an unrelated class.
     */
    List<Object> of(Object original) {
        List<Object> decoys = new ArrayList<>();
        boolean isOwn = original.getClass().getClassLoader() == loader;
        try {
            while (decoys.size() < COUNT) {
                decoys.add(isOwn ? twin(original) : otherValue(original.getClass(), original));
            }
        } catch (ReflectiveOperationException | RuntimeException cannotBeMade) {
            decoys.clear();
        }
        if (decoys.isEmpty() || isOwn && !stateful.contains(original.getClass().getName())) {
            decoys.add(new Object());
        }
        return decoys;
    }

    /** Returns an object of the same class that differs in every field. */
    private Object twin(Object original) throws ReflectiveOperationException {
        Class<?> type = original.getClass();
        List<Field> fields = fields(type);
        List<Object> values = new ArrayList<>();
        for (Field field : fields) {
            values.add(otherField(field.getType(), field.get(original)));
        }
        if (type.getSuperclass().getName().equals("java.lang.Record")) { // Only its constructor can set its fields.
            Class<?>[] parameters = fields.stream().map(Field::getType).toArray(Class<?>[]::new);
            Constructor<?> constructor = type.getDeclaredConstructor(parameters);
            constructor.setAccessible(true);
            return constructor.newInstance(values.toArray());
        }
        Object twin = allocate(type);
        for (int i = 0; i < fields.size(); i++) {
            fields.get(i).set(twin, values.get(i));
        }
        return twin;
    }

    /** Returns the instance fields, made accessible. Throws if one is inherited from the JDK, as that cannot be set. */
    private List<Field> fields(Class<?> type) throws IllegalAccessException {
        List<Field> fields = new ArrayList<>();
        for (Class<?> each = type; each != null; each = each.getSuperclass()) {
            for (Field field : each.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers())) {
                    continue;
                }
                if (each.getClassLoader() != loader) {
                    throw new IllegalAccessException();
                }
                field.setAccessible(true);
                fields.add(field);
            }
        }
        return fields;
    }

    /** Returns another value for a field: mostly null, on which an `equals` that reads it says no or throws. */
    private Object otherField(Class<?> type, Object value) throws ReflectiveOperationException {
        if (type.isPrimitive() || value instanceof String) {
            return otherValue(value.getClass(), value);
        }
        if (value != null) {
            return null;
        }
        return type.getClassLoader() == loader && !type.isArray() ? allocate(type) : otherValue(type, null);
    }

    /** Returns a random value of `type` that differs from `value`. Throws for a type of which it knows no values. */
    private Object otherValue(Class<?> type, Object value) throws ReflectiveOperationException {
        int step = 1 + random.nextInt(100);
        String text = "decoy" + random.nextInt();
        if (value instanceof Boolean) {
            return !(Boolean) value;
        } else if (value instanceof Character) {
            return (char) ((Character) value + step);
        } else if (value instanceof Number) {
            String digits = String.valueOf(((Number) value).doubleValue() > 0 ? -step : step);
            return value.getClass().getMethod("valueOf", String.class).invoke(null, digits);
        } else if (type.isAssignableFrom(String.class)) {
            return text;
        } else if (value instanceof List) {
            return new ArrayList<>(List.of(text));
        } else if (value instanceof Set) {
            return Set.of(text);
        } else if (value instanceof Map) {
            return Map.of(text, text);
        } else if (type.isArray()) {
            return Array.newInstance(type.getComponentType(), step);
        }
        throw new InstantiationException();
    }

    /** Returns an object on which no constructor has run. */
    private static Object allocate(Class<?> type) throws ReflectiveOperationException {
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");
        Field instance = unsafe.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        return unsafe.getMethod("allocateInstance", Class.class).invoke(instance.get(null), type);
    }
}
