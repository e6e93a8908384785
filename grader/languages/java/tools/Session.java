// One case: the student's classes in a loader of their own, so that every static starts afresh.
package rungrader;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

final class Session extends ClassLoader {
    private static final String NAME = "student";
    private static final String NO_THREAD = "no thread"; // as in running.py
    private final Map<?, ?> classes;
    private final String entry;
    private final Map<String, Object> named = new HashMap<>();

    private static final class Missing extends Exception {
        Missing(String... parts) {
            super(String.join("", parts));
        }
    }

    Session(Map<String, Object> program) {
        super(NAME, ClassLoader.getPlatformClassLoader());
        classes = (Map<?, ?>) program.get("classes");
        entry = (String) program.get("entry");
        Repeatable.reset();
        Thread.currentThread().setContextClassLoader(this);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (name.startsWith(Repeatable.class.getName())) {
            return Class.forName(name);
        }
        if (!classes.containsKey(name)) {
            throw new ClassNotFoundException(name);
        }
        byte[] code = Base64.getDecoder().decode((String) classes.get(name));
        return defineClass(name, code, 0, code.length);
    }

    /** The class path holds the student's files and the working folder. Neither need have the folders of a package. */
    @Override
    protected URL findResource(String name) {
        URL found = getSystemResource(name);
        String packageFolder = entry.substring(0, entry.lastIndexOf('.') + 1).replace('.', '/');
        if (found == null && name.startsWith(packageFolder)) {
            return getSystemResource(name.substring(packageFolder.length()));
        }
        return found;
    }

    @Override
    protected Enumeration<URL> findResources(String name) throws IOException {
        URL found = findResource(name);
        return Collections.enumeration(found == null ? List.of() : List.of(found));
    }

    /** Returns the reply. */
    Map<String, Object> call(Map<String, Object> request) {
        Map<String, Object> reply;
        Object[] args = null;
        try {
            Object receiver = named.get(request.get("on"));
            Map.Entry<Executable, Arguments> chosen = choose(request, receiver);
            args = chosen.getValue().values;
            chosen.getKey().trySetAccessible();
            Object returned = chosen.getKey() instanceof Method
                    ? ((Method) chosen.getKey()).invoke(receiver, args)
                    : ((Constructor<?>) chosen.getKey()).newInstance(args);
            if (!request.get("as").equals("")) {
                named.put((String) request.get("as"), returned);
            }
            reply = Json.object("returned", Results.plain(returned));
        } catch (Throwable error) {
            reply = describe(error);
        }
        List<Object> after = new ArrayList<>();
        for (Object index : (List<?>) request.get("watch")) {
            after.add(args == null ? null : Results.plain(args[((Long) index).intValue()]));
        }
        reply.put("after", after);
        return reply;
    }

    /** Returns what to report, or null if `main` ended normally. */
    Map<String, Object> runMain(String[] args) {
        try {
            Method main = loadClass(entry).getDeclaredMethod("main", String[].class);
            if (!Modifier.isStatic(main.getModifiers())) {
                throw new NoSuchMethodException();
            }
            main.setAccessible(true);
            main.invoke(null, (Object) args);
            return null;
        } catch (NoSuchMethodException error) {
            return describe(new Missing(entry, " needs a method `public static void main(String[] args)`."));
        } catch (Throwable error) {
            return describe(error);
        }
    }

    private Map.Entry<Executable, Arguments> choose(Map<String, Object> request, Object receiver) throws Exception {
        String call = (String) request.get("call");
        String name = call.substring(call.indexOf('.') + 1);
        boolean constructs = (Boolean) request.get("constructs");
        boolean mustBeStatic = !constructs && !call.contains(".");
        List<Executable> candidates = constructs
                ? Arrays.asList(classCalled(name).getDeclaredConstructors())
                : methods(mustBeStatic ? loadClass(entry) : receiver == null ? null : receiver.getClass(), name);
        Map.Entry<Executable, Arguments> best = null;
        String fault = candidates.isEmpty() ? "is not defined" : "takes other parameters than it must, or ones too small for the values";
        for (Executable candidate : candidates) {
            try {
                Arguments args = new Arguments((List<?>) request.get("args"), candidate, named);
                if (mustBeStatic && !Modifier.isStatic(candidate.getModifiers())) {
                    fault = "is not static";
                } else if (best == null || args.cost < best.getValue().cost) {
                    best = Map.entry(candidate, args);
                }
            } catch (Arguments.Unfit unfit) {
                continue;
            }
        }
        if (best == null) {
            throw new Missing("`", name, "` ", fault, ". Write it as `", (String) request.get("wanted"), "`.");
        }
        return best;
    }

    /** A class's own come before those that it inherits, and the order is the same on every run. */
    private static List<Executable> methods(Class<?> owner, String name) {
        List<Executable> found = new ArrayList<>();
        for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
            Map<String, Method> sorted = new TreeMap<>();
            for (Method method : type.getClassLoader() == null ? owner.getMethods() : type.getDeclaredMethods()) {
                if (method.getName().equals(name) && !method.isSynthetic()) {
                    sorted.put(method.toString(), method);
                }
            }
            found.addAll(sorted.values());
        }
        return found;
    }

    private Class<?> classCalled(String simpleName) throws ClassNotFoundException, Missing {
        for (String separator : List.of(".", "$")) { // A class at the top level comes before a nested one.
            for (Object name : classes.keySet()) {
                if (".".concat((String) name).endsWith(separator.concat(simpleName))) {
                    return loadClass((String) name);
                }
            }
        }
        throw new Missing("There is no class `", simpleName, "`. Check its spelling.");
    }

    static Map<String, Object> describe(Throwable thrown) {
        Throwable error = thrown;
        while ((error instanceof InvocationTargetException || error instanceof ExceptionInInitializerError)
                && error.getCause() != null) {
            error = error.getCause();
        }
        if (error instanceof Missing) {
            return Json.object("stop", "missing", "detail", error.getMessage());
        }
        if (error instanceof OutOfMemoryError) {
            return isThreadRefused(error) ? Json.object("stop", "memory", "detail", NO_THREAD) : Json.object("stop", "memory");
        }
        List<String> names = new ArrayList<>();
        for (Class<?> type = error.getClass(); type != null; type = type.getSuperclass()) {
            names.add(type.getSimpleName());
        }
        String text = error.getMessage() == null ? "" : error.getMessage();
        return Json.object("raised", raised(names, text.substring(0, Math.min(text.length(), 2000)), error.getStackTrace()));
    }

    private static boolean isThreadRefused(Throwable error) {
        StackTraceElement[] trace = error.getStackTrace();
        return trace.length > 0 && trace[0].getMethodName().equals("start0") && trace[0].getClassName().equals("java.lang.Thread");
    }

    /** With the student's own frames only, the outermost first. */
    static Map<String, Object> raised(List<String> names, String text, StackTraceElement[] trace) {
        Set<List<Object>> frames = new LinkedHashSet<>();
        for (int i = trace.length - 1; i >= 0; i--) {
            if (NAME.equals(trace[i].getClassLoaderName()) && trace[i].getFileName() != null) {
                List<Object> frame = List.of(trace[i].getFileName(), trace[i].getLineNumber(), trace[i].getMethodName());
                frames.remove(frame);
                frames.add(frame);
            }
        }
        return Json.object("names", names, "text", text, "frames", frames);
    }
}
