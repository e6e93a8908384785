// The operators of docs/protocol.md, by the methods that Java has for them.
package rungrader;

import java.lang.reflect.Array;
import java.lang.reflect.Type;
import java.util.AbstractList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

final class Operators {
    private final Session session;
    private final Object subject;
    private final List<?> others;

    /** The grader knows it by its name. */
    static final class StopIteration extends Exception {}

    /** A view of an array, which may hold primitives. */
    private static final class ArrayItems extends AbstractList<Object> {
        private final Object array;

        ArrayItems(Object array) {
            this.array = array;
        }

        @Override
        public Object get(int index) {
            return Array.get(array, index);
        }

        @Override
        public Object set(int index, Object item) {
            Object old = get(index);
            Array.set(array, index, item);
            return old;
        }

        @Override
        public int size() {
            return Array.getLength(array);
        }
    }

    Operators(Session session, List<?> operands) throws Arguments.Unfit {
        this.session = session;
        subject = new Arguments(session, new Types()).convert(operands.get(0), Object.class);
        others = operands.subList(1, operands.size());
    }

    Object apply(String operator) throws Exception {
        switch (operator) {
            case "eq":
                return Objects.deepEquals(subject, other(Object.class));
            case "lt":
                return compare() < 0;
            case "le":
                return compare() <= 0;
            case "gt":
                return compare() > 0;
            case "ge":
                return compare() >= 0;
            case "bool":
                return isTrue();
            case "str":
            case "repr":
                return String.valueOf(subject);
            case "hash":
                return Objects.hashCode(subject);
            case "len":
                return call(subject instanceof CharSequence ? "length" : "size", "int", "");
            case "contains":
                return contains();
            case "getitem":
                return subject instanceof Map ? ((Map<?, ?>) subject).get(key()) : call("get", "Object", "int index");
            case "setitem":
                call(target(null).has("put") ? "put" : "set", "void", "int index, Object item");
                return null;
            case "iter":
                return iterator();
            case "next":
                return next();
            default:
                throw new Missing("Java has no operator `" + operator + "` for objects.");
        }
    }

    private int compare() throws Exception {
        return ((Number) call("compareTo", "int", Results.nameOf(subject.getClass()) + " other")).intValue();
    }

    private boolean isTrue() throws Exception {
        if (subject == null || subject instanceof Boolean) {
            return Boolean.TRUE.equals(subject);
        }
        if (subject instanceof Number) {
            return ((Number) subject).doubleValue() != 0;
        }
        return !target(null).has("isEmpty") || Boolean.FALSE.equals(call("isEmpty", "boolean", ""));
    }

    /** The library's collections take any `Object` here, so the item gets the type of those that they hold. */
    private Object contains() throws Exception {
        try {
            if (subject instanceof Map) {
                return ((Map<?, ?>) subject).containsKey(key());
            }
            if (subject instanceof Collection) {
                return ((Collection<?>) subject).contains(other(Collection.class.getTypeParameters()[0]));
            }
            if (subject.getClass().isArray()) {
                return new ArrayItems(subject).contains(other(subject.getClass().getComponentType()));
            }
        } catch (Arguments.Unfit ofAnotherType) {
            return false;
        }
        return call("contains", "boolean", "Object item");
    }

    private Object iterator() throws Exception {
        if (subject instanceof Map) {
            return ((Map<?, ?>) subject).keySet().iterator();
        }
        if (subject instanceof Iterator && !(subject instanceof Iterable)) {
            return subject;
        }
        return call("iterator", "Iterator<Object>", "");
    }

    private Object next() throws Exception {
        if (Boolean.FALSE.equals(call("hasNext", "boolean", ""))) {
            throw new StopIteration();
        }
        return call("next", "Object", "");
    }

    private Object key() throws Arguments.Unfit {
        return other(Map.class.getTypeParameters()[0]);
    }

    private Object other(Type type) throws Arguments.Unfit {
        return new Arguments(session, session.handles.typesOf(subject)).convert(others.get(0), type);
    }

    private Object call(String method, String result, String parameters) throws Exception {
        return target("public " + result + " " + method + "(" + parameters + ")").call(method, others);
    }

    private Target target(String wanted) {
        Object receiver = subject.getClass().isArray() ? new ArrayItems(subject) : subject;
        return new Target(session, receiver.getClass(), receiver, wanted);
    }
}
