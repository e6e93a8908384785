// A function of the grader's, in the shape of any functional interface.
package rungrader;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;

final class Callback implements InvocationHandler {
    private final Session session;
    private final Object number;
    private final Types types;

    private Callback(Session session, Object number, Types types) {
        this.session = session;
        this.number = number;
        this.types = types;
    }

    static Object as(Class<?> type, Types types, Object number, Session session) throws Arguments.Unfit {
        if (Members.functionalMethod(type) == null) {
            throw new Arguments.Unfit();
        }
        return Proxy.newProxyInstance(session.loader, new Class<?>[] {type}, new Callback(session, number, types));
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] given) throws Throwable {
        Object[] args = given == null ? new Object[0] : given;
        if (method.isDefault()) {
            return invokeDefault(proxy, method, args);
        }
        if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals") ? proxy == args[0] : method.invoke("callback " + number);
        }
        List<Object> encoded = new ArrayList<>();
        for (Object arg : args) {
            encoded.add(Results.plain(arg, session.handles, List.of()));
        }
        Map<String, Object> answer = session.channel.callBack(Json.object("callback", number, "args", encoded, "keywords", Map.of()));
        if (answer.get("op").equals("raise")) {
            throw exception((List<?>) answer.get("names"), (String) answer.get("text"), method);
        }
        if (method.getReturnType() == void.class) {
            return null;
        }
        try {
            return new Arguments(session, types).convert(answer.get("value"), method.getGenericReturnType());
        } catch (Arguments.Unfit unfit) {
            String wanted = types.resolve(method.getGenericReturnType()).getTypeName();
            throw new ClassCastException("the function that was passed in gives a value that is not of type " + wanted);
        }
    }

    /** Since Java 16, the JDK's own interfaces are closed to a lookup, and `invokeDefault` is there for them. */
    private static Object invokeDefault(Object proxy, Method method, Object[] args) throws Throwable {
        Class<?> owner = method.getDeclaringClass();
        if (owner.getModule().isOpen(owner.getPackageName(), Callback.class.getModule())) {
            MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(owner, MethodHandles.lookup());
            return lookup.unreflectSpecial(method, owner).asFixedArity().bindTo(proxy).invokeWithArguments(args);
        }
        Method invoker = InvocationHandler.class.getMethod("invokeDefault", Object.class, Method.class, Object[].class);
        try {
            return invoker.invoke(null, proxy, method, args);
        } catch (InvocationTargetException error) {
            throw error.getCause();
        }
    }

    /** The nearest that Java has. It is unchecked, unless the method may throw it. */
    private static Throwable exception(List<?> names, String text, Method method) {
        for (Object name : names) {
            Throwable error = named((String) name, text);
            if (error instanceof IOException && !mayThrow(method, error)) {
                return new UncheckedIOException(text, (IOException) error);
            }
            if (error != null) {
                return error;
            }
        }
        return new RuntimeException(text);
    }

    private static boolean mayThrow(Method method, Throwable error) {
        for (Class<?> declared : method.getExceptionTypes()) {
            if (declared.isInstance(error)) {
                return true;
            }
        }
        return false;
    }

    /** As in grader/judge/exceptions.py. Null if Java has none like it. */
    private static Throwable named(String name, String text) {
        switch (name) {
            case "ValueError":
                return new IllegalArgumentException(text);
            case "IndexError":
                return new IndexOutOfBoundsException(text);
            case "KeyError":
            case "StopIteration":
                return new NoSuchElementException(text);
            case "ArithmeticError":
                return new ArithmeticException(text);
            case "RuntimeError":
                return new IllegalStateException(text);
            case "NotImplementedError":
                return new UnsupportedOperationException(text);
            case "OSError":
                return new IOException(text);
            case "FileNotFoundError":
                return new FileNotFoundException(text);
            case "RecursionError":
                return new StackOverflowError(text);
            case "AssertionError":
                return new AssertionError(text);
            default:
                return null;
        }
    }
}
