package rungrader;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;

/** An object or a class, whose members are called, read and set. */
final class Target {
    private static final String WRONG_PARAMETERS =
            "has the wrong parameters, or types that are too small for the values";
    /** The arguments of the last call, as the method received them. */
    Object[] arguments;
    /** The declared type of the last result. */
    Type resultType;
    private final Handles handles;
    private final Class<?> type;
    private final Object receiver;
    private final String wanted;

    /** `receiver` is null for static members. `wanted` is the declaration to suggest if one is missing, or null. */
    Target(Handles handles, Class<?> type, Object receiver, String wanted) {
        this.handles = handles;
        this.type = type;
        this.receiver = receiver;
        this.wanted = wanted;
    }

    /** Calls the constructor that a request's JSON arguments fit best. */
    Object construct(List<?> data) throws ReflectiveOperationException, MissingException {
        return invoke(type.getSimpleName(), Arrays.asList(type.getDeclaredConstructors()), data);
    }

    Object call(String name, List<?> data) throws ReflectiveOperationException, MissingException {
        return invoke(name, Members.methods(type, name), data);
    }

    /** Reads a public field, or else calls an accessor, or else reads any other field. */
    Object get(String name) throws ReflectiveOperationException, MissingException {
        Field field = Members.field(type, name);
        if (field == null || !Modifier.isPublic(field.getModifiers())) {
            for (String accessor : List.of("get" + capitalized(name), "is" + capitalized(name), name)) {
                for (Executable method : Members.methods(type, accessor)) {
                    if (isAccessor((Method) method)) {
                        return invoke(accessor, List.of(method), List.of());
                    }
                }
            }
        }
        requireField(field, name);
        resultType = field.getGenericType();
        return field.get(receiver);
    }

    /** Sets a public field, or else calls a setter, or else sets any other field, to the one value in `data`. */
    void set(String name, List<?> data) throws ReflectiveOperationException, MissingException {
        Field field = Members.field(type, name);
        String setter = "set" + capitalized(name);
        if ((field == null || !Modifier.isPublic(field.getModifiers())) && !Members.methods(type, setter).isEmpty()) {
            call(setter, data);
            return;
        }
        requireField(field, name);
        if (Modifier.isFinal(field.getModifiers())) {
            throw new MissingException(name, "is final, so it cannot be set", wanted);
        }
        try {
            field.set(receiver, newConverter().convert(data.get(0), field.getGenericType()));
        } catch (ArgumentConverter.TypeMismatch mismatch) {
            throw new MissingException(name, "has the wrong type, or a type that is too small for the value", wanted);
        }
    }

    /** Returns whether a method can be called here without arguments, and returns something. */
    private boolean isAccessor(Method method) {
        boolean isReachable = receiver != null || Members.isStatic(method);
        return isReachable && method.getParameterCount() == 0 && method.getReturnType() != void.class;
    }

    /** Makes a field accessible. Throws if it is null, or if it needs an object and there is none. */
    private void requireField(Field field, String name) throws MissingException {
        if (field == null) {
            String fault = "is not defined in the class `" + ResultEncoder.nameOf(type) + "`";
            throw new MissingException(name, fault, wanted);
        }
        if (receiver == null && !Members.isStatic(field)) {
            throw new MissingException(name, "is not static", wanted);
        }
        field.trySetAccessible();
    }

    /** Calls the overload that the values fit best. */
    private Object invoke(String name, List<Executable> candidates, List<?> data)
            throws ReflectiveOperationException, MissingException {
        Executable best = null;
        int lowestCost = Integer.MAX_VALUE;
        String fault = candidates.isEmpty() ? "is not defined" : WRONG_PARAMETERS;
        for (Executable candidate : candidates) {
            if (lowestCost == 0) { // None can fit better, and converting a large argument again takes time.
                break;
            }
            ArgumentConverter converter = newConverter();
            try {
                Object[] values = converter.convertAll(data, candidate);
                if (receiver == null && candidate instanceof Method && !Members.isStatic(candidate)) {
                    fault = "is not static";
                } else if (converter.cost < lowestCost) {
                    best = candidate;
                    lowestCost = converter.cost;
                    arguments = values;
                }
            } catch (ArgumentConverter.TypeMismatch mismatch) {
                continue;
            }
        }
        if (best == null) {
            throw new MissingException(name, fault, wanted);
        }
        best.trySetAccessible();
        if (best instanceof Constructor) {
            return ((Constructor<?>) best).newInstance(arguments);
        }
        resultType = ((Method) best).getGenericReturnType();
        return ((Method) best).invoke(receiver, arguments);
    }

    /** Returns a converter that knows the receiver's type arguments. */
    private ArgumentConverter newConverter() {
        return new ArgumentConverter(handles, handles.typesOf(receiver));
    }

    private static String capitalized(String name) {
        return name.isEmpty() ? name : Character.toUpperCase(name.charAt(0)) + name.substring(1);
    }
}
