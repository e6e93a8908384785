package rungrader;

import java.lang.reflect.Array;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.HashMap;
import java.util.Map;

/** Resolves type variables in some types and in all that they inherit from: in a `List<Long>`, `E` is `Long`. */
final class TypeBindings {
    private final Map<Type, Type> bindings = new HashMap<>();

    /** A later type overrules an earlier one. Any may be null. */
    TypeBindings(Type... known) {
        for (Type each : known) {
            bind(each);
        }
    }

    /** Returns what a type variable or wildcard stands for, and any other type itself. */
    Type resolve(Type type) {
        if (type instanceof WildcardType) {
            Type[] lower = ((WildcardType) type).getLowerBounds();
            return resolve(lower.length > 0 ? lower[0] : ((WildcardType) type).getUpperBounds()[0]);
        }
        return bindings.getOrDefault(type, type);
    }

    /** Records the type arguments of a type and of its supertypes. */
    private void bind(Type type) {
        if (type == null) {
            return;
        }
        Class<?> raw = erase(type);
        if (type instanceof ParameterizedType) {
            Type[] arguments = ((ParameterizedType) type).getActualTypeArguments();
            for (int i = 0; i < arguments.length; i++) {
                bindings.put(raw.getTypeParameters()[i], resolve(arguments[i]));
            }
        }
        bind(raw.getGenericSuperclass());
        for (Type each : raw.getGenericInterfaces()) {
            bind(each);
        }
    }

    /** Returns the class behind a generic type: `List` for `List<Long>`, and its bound for a variable. */
    static Class<?> erase(Type type) {
        if (type instanceof ParameterizedType) {
            return erase(((ParameterizedType) type).getRawType());
        }
        if (type instanceof GenericArrayType) {
            return Array.newInstance(erase(((GenericArrayType) type).getGenericComponentType()), 0).getClass();
        }
        if (type instanceof WildcardType) {
            return erase(((WildcardType) type).getUpperBounds()[0]);
        }
        return type instanceof TypeVariable ? erase(((TypeVariable<?>) type).getBounds()[0]) : (Class<?>) type;
    }
}
