package rungrader;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.StringReader;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Executable;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Hashtable;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Scanner;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;

/** Converts values from a request to the types that a student's method declares. */
final class ArgumentConverter {
    /** How far the declared types are from the natural ones. Of several overloads, the cheapest is called. */
    int cost;
    private final Handles handles;
    private final TypeBindings types;

    static final class TypeMismatch extends Exception {}

    ArgumentConverter(Handles handles, TypeBindings types) {
        this.handles = handles;
        this.types = types;
    }

    /** Converts a request's arguments to the parameters of a method or constructor. Throws if any does not fit. */
    Object[] convertAll(List<?> data, Executable target) throws TypeMismatch {
        Type[] parameters = target.getGenericParameterTypes();
        if (target.getParameterCount() != data.size() || parameters.length != data.size()) {
            throw new TypeMismatch();
        }
        Object[] values = new Object[parameters.length];
        for (int i = 0; i < parameters.length; i++) {
            values[i] = convert(data.get(i), parameters[i]);
        }
        return values;
    }

    /** Converts one JSON value of a request to a type, and adds to `cost`. Throws if it cannot have that type. */
    Object convert(Object data, Type declared) throws TypeMismatch {
        Type type = types.resolve(declared);
        Class<?> wanted = TypeBindings.erase(type);
        if (data == null && !wanted.isPrimitive()) {
            return null;
        }
        if (data instanceof List) {
            return collection((List<?>) data, type, false);
        }
        if (!(data instanceof Map)) {
            return scalar(data, wanted);
        }
        Map.Entry<?, ?> tagged = ((Map<?, ?>) data).entrySet().iterator().next();
        Object inner = tagged.getValue();
        switch ((String) tagged.getKey()) {
            case "tuple":
            case "set":
                return collection((List<?>) inner, type, tagged.getKey().equals("set"));
            case "dict":
                return map((List<?>) inner, type);
            case "int":
                return scalar(new BigInteger((String) inner, 16), wanted);
            case "float":
                String spelled = ((String) inner).replace("nan", "NaN").replace("inf", "Infinity");
                return scalar(Double.valueOf(spelled), wanted);
            case "input":
                return stream((String) inner, wanted);
            case "ref":
                Object earlier = handles.get(inner);
                if (wanted.isInstance(earlier)) {
                    cost += distance(earlier.getClass(), wanted);
                    return earlier;
                }
                return convert(ResultEncoder.toJson(earlier, handles, List.of()), type);
            case "object": // in an earlier result that is copied into another kind of collection
                return firstThatFits(List.of(handles.get(((List<?>) inner).get(0))), wanted);
            default:
                throw new TypeMismatch();
        }
    }

    /** Returns the cost of passing an object as `wanted`. As in Java, the overload for its nearest class wins. */
    private static int distance(Class<?> actual, Class<?> wanted) {
        return wanted == Object.class ? 20 : Math.max(0, Members.ancestry(actual).indexOf(wanted));
    }

    /** Converts a number, string or boolean to the first of its lossless or natural forms that `wanted` accepts. */
    private Object scalar(Object data, Class<?> wanted) throws TypeMismatch {
        List<Object> forms = new ArrayList<>();
        if (data instanceof Long) {
            long number = (Long) data;
            if (number == (int) number) {
                forms.add((int) number);
            }
            forms.addAll(List.of(number, BigInteger.valueOf(number), (double) number, (float) number));
            if (number == (short) number) {
                forms.add((short) number);
            }
            if (number == (byte) number) {
                forms.add((byte) number);
            }
        } else if (data instanceof Double) {
            forms.addAll(List.of(data, ((Double) data).floatValue()));
        } else if (data instanceof String) {
            forms.addAll(List.of(data, ((String) data).toCharArray()));
            if (((String) data).length() == 1) {
                forms.add(((String) data).charAt(0));
            }
        } else {
            forms.add(data);
        }
        return firstThatFits(forms, wanted.isPrimitive() ? MethodType.methodType(wanted).wrap().returnType() : wanted);
    }

    /** Returns a Scanner, a BufferedReader or an InputStream over the text, whichever `wanted` accepts. */
    private Object stream(String text, Class<?> wanted) throws TypeMismatch {
        InputStream bytes = new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
        return firstThatFits(List.of(new Scanner(text), new BufferedReader(new StringReader(text)), bytes), wanted);
    }

    /** Converts JSON items to an array, or to the first of the usual collections that `type` accepts. */
    private Object collection(List<?> items, Type type, boolean isSet) throws TypeMismatch {
        Class<?> wanted = TypeBindings.erase(type);
        if (wanted.isArray()) {
            cost += 10;
            Type inner = type instanceof GenericArrayType
                    ? ((GenericArrayType) type).getGenericComponentType()
                    : wanted.getComponentType();
            Object array = Array.newInstance(wanted.getComponentType(), items.size());
            for (int i = 0; i < items.size(); i++) {
                Array.set(array, i, convert(items.get(i), inner));
            }
            return array;
        }
        List<Collection<Object>> forms = new ArrayList<>(List.of(
                new ArrayList<>(), new LinkedList<>(), new Stack<>(), new ArrayDeque<>(), new PriorityQueue<>()));
        forms.addAll(isSet ? 0 : forms.size(), List.of(new LinkedHashSet<>(), new TreeSet<>()));
        Collection<Object> made = firstThatFits(forms, wanted);
        for (Object item : items) {
            made.add(convert(item, typeArgument(type, 0)));
        }
        return made;
    }

    /** Converts JSON pairs of a key and a value to the first of the usual maps that `type` accepts. */
    private Object map(List<?> pairs, Type type) throws TypeMismatch {
        List<Map<Object, Object>> forms = List.of(new LinkedHashMap<>(), new TreeMap<>(), new Hashtable<>());
        Map<Object, Object> made = firstThatFits(forms, TypeBindings.erase(type));
        for (Object each : pairs) {
            List<?> pair = (List<?>) each;
            made.put(convert(pair.get(0), typeArgument(type, 0)), convert(pair.get(1), typeArgument(type, 1)));
        }
        return made;
    }

    /** Returns the first of `forms` that is an instance of `wanted`, and adds its position to `cost`. */
    private <T> T firstThatFits(List<T> forms, Class<?> wanted) throws TypeMismatch {
        for (int i = 0; i < forms.size(); i++) {
            if (wanted.isInstance(forms.get(i))) {
                cost += wanted == Object.class ? 20 : i;
                return forms.get(i);
            }
        }
        throw new TypeMismatch();
    }

    /** Returns a generic type's argument at `index`, or Object for a raw type. */
    private static Type typeArgument(Type type, int index) {
        boolean isGeneric = type instanceof ParameterizedType;
        return isGeneric ? ((ParameterizedType) type).getActualTypeArguments()[index] : Object.class;
    }
}
