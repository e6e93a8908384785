package rungrader;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import javax.tools.Diagnostic;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.JavaFileObject.Kind;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;

/** A file manager that gives javac its sources from memory, and collects the class files there. */
class MemoryFileManager extends ForwardingJavaFileManager<StandardJavaFileManager> {
    final List<Source> sources = new ArrayList<>();
    /** The generated class files in Base64, and the source of each, by binary name. */
    final Map<String, String> classes = new TreeMap<>();
    final Map<String, Source> origins = new TreeMap<>();
    /** Class files that the sources may use, in Base64, by binary name. */
    final Map<String, String> library = new TreeMap<>();
    /** The top-level classes that students must write, which no jar may supply. */
    final Set<String> hiddenInJars = new HashSet<>();

    MemoryFileManager(StandardJavaFileManager platform) {
        super(platform);
    }

    /** Adds the sources in a JSON object that maps paths to texts, and returns them. */
    @SuppressWarnings("unchecked")
    List<Source> add(Object files, Source.Role role) throws URISyntaxException {
        List<Source> added = new ArrayList<>();
        for (Map.Entry<String, String> file : ((Map<String, String>) files).entrySet()) {
            added.add(new Source(file.getKey(), file.getValue(), role));
        }
        sources.addAll(added);
        return added;
    }

    /** Parses the sources, so that each records the names that it declares and mentions. */
    void index() throws IOException {
        Analysis parsed = new Analysis(this, sources);
        sources.forEach(source -> source.index(parsed.trees.getSourcePositions()));
    }

    /** Returns an error as a JSON row: its path, line and message, and whether it is in a provided file. */
    List<Object> describe(Diagnostic<? extends JavaFileObject> error) {
        Source source = Source.find(sources, error.getSource());
        return List.of(source.path, error.getLineNumber(), error.getMessage(Locale.ROOT), source.isProvided);
    }

    /** Lets rewritten code refer to the tools. They are left out until then, so that a student's own code cannot. */
    void addToolsToClassPath() throws IOException {
        List<File> classPath = new ArrayList<>(List.of(new File(System.getProperty("java.class.path"))));
        fileManager.getLocation(StandardLocation.CLASS_PATH).forEach(classPath::add);
        fileManager.setLocation(StandardLocation.CLASS_PATH, classPath);
    }

    @Override
    public boolean contains(Location location, FileObject file) throws IOException {
        return file instanceof Source || super.contains(location, file);
    }

    /** Lists a package. On the class path, the classes of `library` are added, and `hiddenInJars` left out. */
    @Override
    public Iterable<JavaFileObject> list(Location location, String inPackage, Set<Kind> kinds, boolean deep)
            throws IOException {
        if (location != StandardLocation.CLASS_PATH) {
            return super.list(location, inPackage, kinds, deep);
        }
        List<JavaFileObject> found = new ArrayList<>();
        for (String name : library.keySet()) {
            if (name.substring(0, Math.max(0, name.lastIndexOf('.'))).equals(inPackage)) {
                found.add(new ClassFile(name));
            }
        }
        for (JavaFileObject file : super.list(location, inPackage, kinds, deep)) {
            if (!hiddenInJars.contains(inferBinaryName(location, file).split("\\$", 2)[0])) {
                found.add(file);
            }
        }
        return found;
    }

    @Override
    public String inferBinaryName(Location location, JavaFileObject file) {
        return file instanceof ClassFile ? ((ClassFile) file).name : super.inferBinaryName(location, file);
    }

    @Override
    public JavaFileObject getJavaFileForOutput(Location location, String name, Kind kind, FileObject from) {
        origins.put(name, Source.find(sources, from));
        return new ClassFile(name);
    }

    private final class ClassFile extends SimpleJavaFileObject {
        final String name;

        ClassFile(String name) {
            super(URI.create("class:/output"), Kind.CLASS);
            this.name = name;
        }

        @Override
        public InputStream openInputStream() {
            return new ByteArrayInputStream(Base64.getDecoder().decode(library.get(name)));
        }

        @Override
        public OutputStream openOutputStream() {
            return new ByteArrayOutputStream() {
                @Override
                public void close() {
                    classes.put(name, Base64.getEncoder().encodeToString(toByteArray()));
                }
            };
        }
    }
}
