package rungrader;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Selects the files that a submission's entry needs. Tests, backups and other projects beside it may not compile. */
final class SourceSelector {
    private final List<Source> sources;
    private final Map<String, List<Source>> declaring = new HashMap<>();
    private final List<Source> needed = new ArrayList<>();

    SourceSelector(List<Source> sources) {
        this.sources = sources;
        for (Source source : sources) {
            for (String name : source.topLevel) {
                declaring.computeIfAbsent(source.qualify(name), key -> new ArrayList<>()).add(source);
            }
        }
    }

    /** Moves each file without a package line into the package of the entry (the first source) or of its neighbours. */
    static void fillInPackages(List<Source> sources, String expectedPackage) {
        Source main = sources.get(0);
        String home = main.inPackage;
        for (Source source : sources) {
            boolean isNeighbour = !source.isProvided && !source.topLevel.isEmpty() && source.folder.equals(main.folder);
            if (home.isEmpty() && isNeighbour) {
                home = source.inPackage;
            }
        }
        if (home.isEmpty() && sources.stream().anyMatch(source -> source.inPackage.equals(expectedPackage))) {
            home = expectedPackage;
        }
        for (Source source : sources) {
            if (source.inPackage.isEmpty() && !home.isEmpty()) {
                source.moveTo(home);
            }
        }
    }

    /** Moves the student's files from one package to another. The sources must then be indexed again. */
    static void move(List<Source> sources, String from, String to) {
        for (Source source : sources) {
            if (!source.isProvided && !from.equals(to)) {
                source.redirectImports(from, to);
                if (source.inPackage.equals(from)) {
                    source.moveTo(to);
                }
            }
        }
    }

    /** Returns these tests, the helpers that they lead to, and the files of the code that any of those names. */
    List<Source> namedByTests(List<Source> tests) {
        needed.addAll(tests);
        for (int next = 0; next < needed.size(); next++) {
            if (needed.get(next).role == Source.Role.TEST) {
                addNamedBy(needed.get(next));
            }
        }
        return needed;
    }

    /** Returns `main`, the files that define the `roots` (the names that cases use), and all that those need. */
    List<Source> neededBy(Source main, List<String> roots) {
        needed.add(main);
        for (String root : roots) {
            if (!root.contains(".") || !add(root, main)) {
                resolve(simpleName(root), main);
            }
        }
        for (String root : roots) {
            String name = simpleName(root);
            if (!main.defines(root) && needed.stream().noneMatch(source -> source.declared.contains(name))) {
                addProvided(name);
            }
        }
        return declaring(List.of(), main);
    }

    /** Returns the files with these classes, and all that they need. Of two alike, that nearer `main` is taken. */
    List<Source> declaring(List<String> classes, Source main) {
        classes.forEach(name -> add(name, main));
        for (int next = 0; next < needed.size(); next++) {
            addNamedBy(needed.get(next));
        }
        return needed;
    }

    /** Adds the files that declare the classes which `user` mentions. */
    private void addNamedBy(Source user) {
        user.dottedNames.forEach(name -> add(name, user));
        user.simpleNames.forEach(name -> resolve(name, user));
    }

    /** Returns whether one of the selected files defines this class, function or constant. */
    boolean defines(String root) {
        return needed.stream().anyMatch(source -> source.defines(simpleName(root)));
    }

    private static String simpleName(String name) {
        return name.substring(name.lastIndexOf('.') + 1);
    }

    /** Adds the first provided file that defines `name`, if there is one. */
    private void addProvided(String name) {
        sources.stream()
                .filter(source -> source.isProvided && source.defines(name))
                .findFirst()
                .filter(source -> !needed.contains(source))
                .ifPresent(needed::add);
    }

    /** Adds the file of the class that a simple name means in `user`, by Java's rules for packages and imports. */
    private void resolve(String name, Source user) {
        String ending = ".".concat(name);
        if (user.declared.contains(name) || user.imports.stream().anyMatch(each -> each.endsWith(ending))) {
            return;
        }
        if (!add(user.qualify(name), user)) {
            user.imports.stream()
                    .filter(each -> each.endsWith(".*"))
                    .forEach(each -> add(each.replace(".*", ending), user));
        }
    }

    /** Adds the file that declares a class; of several, the one nearest `user`. Returns whether there is any. */
    private boolean add(String qualified, Source user) {
        List<Source> candidates = declaring.getOrDefault(qualified, List.of());
        String file = simpleName(qualified).concat(".java");
        Comparator<Source> likeliest = Comparator.<Source, Boolean>comparing(source -> !needed.contains(source))
                .thenComparing(source -> -sharedFolders(source, user))
                .thenComparing(source -> source.folder.length())
                .thenComparing(source -> !source.name.equals(file))
                .thenComparing(source -> source.path);
        candidates.stream().min(likeliest).filter(source -> !needed.contains(source)).ifPresent(needed::add);
        return !candidates.isEmpty();
    }

    /** Returns how many leading folders the paths of two files have in common. */
    private static int sharedFolders(Source one, Source other) {
        int shared = 0;
        for (int at = 0; at < one.folder.length() && other.folder.regionMatches(at, one.folder, at, 1); at++) {
            shared += one.folder.charAt(at) == '/' ? 1 : 0;
        }
        return shared;
    }
}
