package rungrader;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Loads the student's, the provided and a suite's classes for one case, so that every static field starts afresh. */
final class CaseLoader extends URLClassLoader {
    private static final String NAME = "student";
    final String entry;
    /** A `HarnessProgram` of compiler.py, which explains its members. */
    private final Map<String, Object> program;
    private final Map<String, String> classes;
    private final Map<String, String> tests;

    @SuppressWarnings("unchecked")
    CaseLoader(Map<String, Object> program) throws IOException {
        super(NAME, new URL[0], ClassLoader.getPlatformClassLoader());
        this.program = program;
        entry = (String) program.get("entry");
        classes = (Map<String, String>) program.get("classes");
        tests = (Map<String, String>) program.get("tests");
        for (String jar : Json.strings(program, "class_path")) {
            addURL(new File(jar).toURI().toURL());
        }
        Repeatable.reset(0);
        Thread.currentThread().setContextClassLoader(this);
    }

    /** Returns the names of the classes that were compiled from source. */
    List<String> compiledClasses() {
        return new ArrayList<>(classes.keySet());
    }

    /** Returns whether students must write the class, function or constant with this simple name. */
    boolean isRequired(String name) {
        return Json.strings(program, "required").stream().anyMatch(each -> ("." + each).endsWith("." + name));
    }

    /** Returns the names of the course's classes: those from source, then those in jars. */
    List<String> providedClasses() throws IOException {
        List<String> names = new ArrayList<>(Json.strings(program, "provided"));
        for (String jar : Json.strings(program, "jars")) {
            try (ZipFile archive = new ZipFile(jar)) {
                for (ZipEntry file : Collections.list(archive.entries())) {
                    String path = file.getName();
                    if (path.endsWith(".class") && !path.contains("-")) { // Not module-info, nor below META-INF.
                        names.add(path.substring(0, path.lastIndexOf('.')).replace('/', '.'));
                    }
                }
            }
        }
        return names;
    }

    boolean isProvided(String className) {
        return Json.strings(program, "provided").contains(className);
    }

    /** Returns whether a stack frame is in the student's code, and not in the course's, a suite's or the JDK's. */
    boolean isStudents(StackTraceElement frame) {
        String name = frame.getClassName();
        boolean isCompiled = NAME.equals(frame.getClassLoaderName()) && classes.containsKey(name);
        return isCompiled && !isProvided(name) && !isTests(frame);
    }

    /** Returns whether a stack frame is in one of the suite's classes. */
    boolean isTests(StackTraceElement frame) {
        return NAME.equals(frame.getClassLoaderName()) && tests.containsKey(frame.getClassName());
    }

    /** Returns whether a part of the path has the name of one of the suite's data files. */
    boolean mayBeData(String path) {
        return Arrays.stream(path.split("/")).anyMatch(Json.strings(program, "data")::contains);
    }

    /** Takes a class from the JVM's own loader if all cases share it, or else from the suite, the code or a jar. */
    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        for (String start : Json.strings(program, "shared")) {
            if (name.startsWith(start)) {
                return Class.forName(name);
            }
        }
        String encoded = tests.getOrDefault(name, classes.get(name));
        if (encoded == null) {
            if (Json.strings(program, "required").contains(name)) {
                throw new ClassNotFoundException(name);
            }
            return super.findClass(name);
        }
        byte[] code = Base64.getDecoder().decode(encoded);
        return defineClass(name, code, 0, code.length);
    }

    /** Finds a resource on the JVM's class path, with or without the folders of the entry's package. */
    @Override
    public URL findResource(String name) {
        URL found = getSystemResource(name);
        String packageFolder = entry.substring(0, entry.lastIndexOf('.') + 1).replace('.', '/');
        if (found == null && name.startsWith(packageFolder)) {
            return getSystemResource(name.substring(packageFolder.length()));
        }
        return found;
    }

    /** Finds a resource in every jar or, failing that, where `findResource` does. */
    @Override
    public Enumeration<URL> findResources(String name) throws IOException {
        List<URL> found = Collections.list(super.findResources(name)); // Several jars may each offer a service.
        URL first = findResource(name);
        if (found.isEmpty() && first != null) {
            found.add(first);
        }
        return Collections.enumeration(found);
    }
}
