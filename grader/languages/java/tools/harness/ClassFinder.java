package rungrader;

import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.util.List;

/** Finds the class that a name in `api` means. */
final class ClassFinder {
    private final CaseLoader loader;

    ClassFinder(CaseLoader loader) {
        this.loader = loader;
    }

    /** Loads the class that `api` declares as `name`. `module` is the class that its module stands for, or empty. */
    Class<?> findClass(String name, String module) throws ClassNotFoundException, IOException, MissingException {
        String home = module.isEmpty() ? loader.entry : module;
        String inPackage = home.substring(0, home.lastIndexOf('.') + 1) + name;
        // A class at the top level comes before a nested one.
        List<String> endings = List.of("." + inPackage, "." + name, "." + home + "$" + name, "$" + name);
        List<String> compiled = loader.compiledClasses();
        if (loader.isRequired(name)) {
            compiled.removeIf(loader::isProvided);
        }
        String found = firstEndingIn(endings, compiled);
        if (found == null && !loader.isRequired(name)) {
            found = firstEndingIn(endings, loader.providedClasses());
        }
        if (found == null) {
            throw new MissingException("There is no class `" + name + "`. Check its spelling.");
        }
        return loader.loadClass(found);
    }

    /** Loads the class with the function or constant `name`: the module's or the entry's, or else a provided one. */
    Class<?> findOwner(String name, String module) throws ClassNotFoundException, IOException, MissingException {
        if (!module.isEmpty()) {
            return findClass(module.substring(module.lastIndexOf('.') + 1), module);
        }
        Class<?> entry = loader.loadClass(loader.entry);
        if (loader.isRequired(name) || !Members.methods(entry, name).isEmpty() || Members.field(entry, name) != null) {
            return entry;
        }
        for (String provided : loader.providedClasses()) {
            if (!provided.contains("$") && hasStatic(provided, name)) {
                return loader.loadClass(provided);
            }
        }
        return entry;
    }

    /** Returns whether a provided class has a static method or field with this name. */
    private boolean hasStatic(String className, String name) throws ClassNotFoundException {
        try {
            Class<?> type = loader.loadClass(className);
            for (Executable method : Members.methods(type, name)) {
                if (Members.isStatic(method)) {
                    return true;
                }
            }
            Field field = Members.field(type, name);
            return field != null && Members.isStatic(field);
        } catch (LinkageError unusable) { // A jar may have classes for libraries that the course does not provide.
            return false;
        }
    }

    /** Returns the first name that, with a dot before it, has the earliest possible of `endings`; or null. */
    private static String firstEndingIn(List<String> endings, Iterable<String> names) {
        for (String ending : endings) {
            for (String name : names) {
                if (("." + name).endsWith(ending)) {
                    return name;
                }
            }
        }
        return null;
    }
}
