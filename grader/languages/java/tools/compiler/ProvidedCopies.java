package rungrader;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.tools.JavaFileObject;
import javax.tools.StandardLocation;

/** Removes a student's copies of provided classes from the student's files, so that the course's are used. */
final class ProvidedCopies {
    /** For each copy that may differ: its file's name, its own name, and the course's file's, or "" for a jar. */
    final List<Object> changed = new ArrayList<>();
    private final MemoryFileManager files;
    private final String entry;

    /** `entry` is the simple name of the entry class, which no jar replaces. */
    ProvidedCopies(MemoryFileManager files, String entry) {
        this.files = files;
        this.entry = entry;
    }

    /** Removes each of the student's top-level classes that a provided source or a jar also defines. */
    void removeFrom(List<Source> sources) throws IOException {
        Map<String, Source> provided = new HashMap<>();
        for (Source source : sources) {
            if (source.isProvided) {
                source.topLevel.forEach(name -> provided.put(source.qualify(name), source));
            }
        }
        for (Source source : sources) {
            if (source.isProvided) {
                continue;
            }
            for (String name : List.copyOf(source.topLevel)) {
                Source original = provided.get(source.qualify(name));
                if (original != null) {
                    if (!Arrays.equals(source.textOf(name).split("\\s+"), original.textOf(name).split("\\s+"))) {
                        changed.add(List.of(source.name, name, original.name));
                    }
                    source.remove(name);
                } else if (!name.equals(entry) && isInJar(source.qualify(name))) {
                    changed.add(List.of(source.name, name, ""));
                    source.remove(name);
                }
            }
        }
    }

    /** Returns whether a jar supplies the class with this qualified name. */
    private boolean isInJar(String name) throws IOException {
        return !files.hiddenInJars.contains(name)
                && files.getJavaFileForInput(StandardLocation.CLASS_PATH, name, JavaFileObject.Kind.CLASS) != null;
    }
}
