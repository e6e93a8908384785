package rungrader;

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;

/** Collects what source rules need from javac's typed syntax trees: methods, calls, constructs and imports. */
final class RuleScanner extends UnitScanner {
    private static final Set<String> EXITS = Set.of("java.lang.System.exit", "java.lang.Runtime.exit", "java.lang.Runtime.halt");
    /** What the library calls on an object that is handed to it as work to do. */
    private static final Set<String> TASKS = Set.of("run", "call", "compute", "apply", "accept");
    /** By the name of each Tree.Kind, as JDK 11 lacks some of them. */
    private static final Map<String, List<String>> CONSTRUCTS = Map.ofEntries(
            Map.entry("FOR_LOOP", List.of("for", "loop")),
            Map.entry("ENHANCED_FOR_LOOP", List.of("for", "loop")),
            Map.entry("WHILE_LOOP", List.of("while", "loop")),
            Map.entry("DO_WHILE_LOOP", List.of("while", "do", "loop")),
            Map.entry("BREAK", List.of("break")),
            Map.entry("CONTINUE", List.of("continue")),
            Map.entry("IF", List.of("if")),
            Map.entry("SWITCH", List.of("switch")),
            Map.entry("SWITCH_EXPRESSION", List.of("switch")),
            Map.entry("YIELD", List.of("yield")),
            Map.entry("LAMBDA_EXPRESSION", List.of("lambda")),
            Map.entry("RETURN", List.of("return")),
            Map.entry("TRY", List.of("try")),
            Map.entry("THROW", List.of("throw")),
            Map.entry("ASSERT", List.of("assert")));

    private static final class Function {
        String file;
        long line;
        final Set<Long> lines = new HashSet<>();
        final Map<Element, Long> calls = new LinkedHashMap<>();
        final Set<Element> mayCall = new LinkedHashSet<>();
    }

    private final Elements elements;
    private final String entry;
    private final ReuseChecker reuse;
    private final IdentityHashScanner hashes;
    private final Map<Element, Function> functions = new LinkedHashMap<>();
    private final List<Object> uses = new ArrayList<>();
    private final List<Object> imports = new ArrayList<>();
    private final Deque<Function> openFunctions = new ArrayDeque<>();
    private final List<String> enclosingNames = new ArrayList<>();
    private String header;

    RuleScanner(JavacTask task, String entry) {
        super(Trees.instance(task));
        this.entry = entry;
        elements = task.getElements();
        reuse = new ReuseChecker(elements);
        hashes = new IdentityHashScanner(trees, reuse);
    }

    /** Records a file's top-level classes as the student's or the course's. Call it for all before any scan. */
    void registerClasses(CompilationUnitTree next, Source file) {
        for (Tree type : next.getTypeDecls()) {
            if (type instanceof ClassTree) {
                Set<Element> classes = file.isProvided ? reuse.provided : reuse.students;
                classes.add(trees.getElement(new TreePath(new TreePath(next), type)));
            }
        }
    }

    /** Scans one file. A provided file counts only for whether the JVM can be reused. */
    @Override
    void scanFile(CompilationUnitTree next, Source file) {
        int knownUses = uses.size();
        int knownImports = imports.size();
        super.scanFile(next, file);
        hashes.scanFile(next, file);
        if (source.isProvided) {
            uses.subList(knownUses, uses.size()).clear();
            imports.subList(knownImports, imports.size()).clear();
        } else if (header == null) {
            header = unit.getTypeDecls().isEmpty() ? "" : source.text.substring(0, start(unit.getTypeDecls().get(0)));
        }
    }

    /** Returns what was collected, as members of the compiler's reply. compiler.py parses the rows. */
    Map<String, Object> report() {
        List<Element> all = new ArrayList<>(functions.keySet());
        List<Object> rows = new ArrayList<>();
        functions.forEach((method, function) -> {
            List<Object> calls = new ArrayList<>();
            List<Integer> mayCall = new ArrayList<>();
            function.calls.forEach((callee, line) -> calls.add(List.of(all.indexOf(callee), line)));
            for (int index = 0; index < all.size(); index++) {
                if (function.mayCall.contains(all.get(index)) || overridesAny(all.get(index), function.calls.keySet())) {
                    mayCall.add(index);
                }
            }
            int arity = method instanceof ExecutableElement ? ((ExecutableElement) method).getParameters().size() : -1;
            rows.add(List.of(ownerOf(method), nameOf(method), arity, function.file, function.line, function.lines.size(), calls, mayCall));
        });
        boolean reusable = reuse.isReusable && !hashes.dependsOnHashes;
        return Json.object("functions", rows, "uses", uses, "imports", imports, "header", Objects.toString(header, ""), "reusable", reusable);
    }

    /** Returns whether `method` overrides one of `callees`, so that a call of that one may reach it. */
    private boolean overridesAny(Element method, Set<Element> callees) {
        TypeElement owner = (TypeElement) method.getEnclosingElement();
        return method instanceof ExecutableElement
                && callees.stream().anyMatch(each -> elements.overrides((ExecutableElement) method, (ExecutableElement) each, owner));
    }

    @Override
    int start(Tree node) {
        return Math.max(0, super.start(node));
    }

    private long line(Tree node) {
        return unit.getLineMap().getLineNumber(start(node));
    }

    private static String nameOf(Element method) {
        return (method.getKind() == ElementKind.CONSTRUCTOR ? method.getEnclosingElement() : method).getSimpleName().toString();
    }

    /** Returns the simple name of a member's class. An anonymous class is named after its parent. */
    private static String ownerOf(Element member) {
        TypeElement type = (TypeElement) member.getEnclosingElement();
        if (type.getNestingKind() == NestingKind.ANONYMOUS) {
            TypeMirror parent = type.getInterfaces().isEmpty() ? type.getSuperclass() : type.getInterfaces().get(0);
            return "anonymous " + ((DeclaredType) parent).asElement().getSimpleName();
        }
        return type.getSimpleName().toString();
    }

    /** Returns the JSON row for a use: the names that a rule may match, its place, and the definitions around it. */
    private List<Object> use(List<String> names, Tree node, boolean own) {
        return List.of(names, source.name, line(node), new ArrayList<>(enclosingNames), own);
    }

    @Override
    public Void scan(Tree node, Void nothing) {
        if (node != null && isInSource(node)) {
            for (Function function : openFunctions) {
                function.lines.addAll(List.of(line(node), unit.getLineMap().getLineNumber(end(node) - 1)));
            }
            List<String> names = CONSTRUCTS.get(node.getKind().name());
            if (names != null && !isImplicitJump(node, names.get(0))) {
                uses.add(use(names, node, false));
            }
        }
        if (node instanceof ExpressionTree) {
            reuse.checkUse(element(node));
        }
        if (node instanceof LiteralTree) {
            reuse.checkLiteral(((LiteralTree) node).getValue());
        }
        return super.scan(node, nothing);
    }

    /** Returns whether it is a `break` or `yield` that javac generated for `case 1 -> x`. */
    private boolean isImplicitJump(Tree node, String keyword) {
        return List.of("break", "yield").contains(keyword) && !source.text.startsWith(keyword, start(node));
    }

    @Override
    public Void visitImport(ImportTree node, Void nothing) {
        Tree owner = node.getQualifiedIdentifier();
        owner = owner instanceof MemberSelectTree ? ((MemberSelectTree) owner).getExpression() : owner;
        Element found = elements.getTypeElement(owner.toString());
        found = found == null ? elements.getPackageElement(owner.toString()) : found;
        if (found == null || !reuse.isOutsideJdk(found)) {
            imports.add(use(List.of(node.getQualifiedIdentifier().toString().replace(".*", "")), node, false));
        }
        return null;
    }

    /** Records a fully qualified class as an import, and a library's static field as a use. */
    @Override
    public Void visitMemberSelect(MemberSelectTree node, Void nothing) {
        Element named = currentElement();
        boolean isQualifiedClass = named instanceof TypeElement && element(node.getExpression()) instanceof PackageElement;
        if (isQualifiedClass && !reuse.isOutsideJdk(named) && isInSource(node)) {
            imports.add(use(List.of(node.toString()), node, false));
        }
        recordField(named, node);
        return super.visitMemberSelect(node, nothing);
    }

    /** Records a library's static field that is imported statically. */
    @Override
    public Void visitIdentifier(IdentifierTree node, Void nothing) {
        recordField(currentElement(), node);
        return null;
    }

    private void recordField(Element named, Tree node) {
        if (isLibraryField(named) && isInSource(node)) {
            List<String> names = new ArrayList<>(List.of(shortName(named)));
            names.addAll(memberContainers(named.getEnclosingElement()));
            uses.add(use(names, node, false));
        }
    }

    private boolean isLibraryField(Element element) {
        return element != null && element.getKind() == ElementKind.FIELD
                && element.getModifiers().contains(Modifier.STATIC) && !reuse.isStudents(element)
                && !element.getSimpleName().contentEquals("class");
    }

    /** Returns the names of a class and its package, like `Math`, `java.lang.Math` and `java.lang`. */
    private List<String> containerNames(Element type) {
        return List.of(type.getSimpleName().toString(), type.toString(), elements.getPackageOf(type).toString());
    }

    /**
     * Returns the class and package names under which a rule matches a member of `type`. The name of a class with a
     * public constructor means only constructing it, so that `Thread` does not match `Thread.sleep`.
     */
    private List<String> memberContainers(Element type) {
        boolean isConstructed = ElementFilter.constructorsIn(type.getEnclosedElements()).stream()
                .anyMatch(each -> each.getModifiers().contains(Modifier.PUBLIC) && !elements.isDeprecated(each));
        return isConstructed ? List.of(elements.getPackageOf(type).toString()) : containerNames(type);
    }

    /** Adds `ArrayList.sort` and `List.sort` for `sort` on an ArrayList, whichever of them declares it. */
    private void addInheritedNames(TypeMirror type, Element method, List<String> names) {
        if (!(type instanceof DeclaredType)) {
            return;
        }
        TypeElement owner = (TypeElement) ((DeclaredType) type).asElement();
        if (elements.getAllMembers(owner).stream().anyMatch(each -> each.getSimpleName().equals(method.getSimpleName()))) {
            names.add(String.join(".", owner.getSimpleName(), method.getSimpleName()));
            addInheritedNames(owner.getSuperclass(), method, names);
            owner.getInterfaces().forEach(each -> addInheritedNames(each, method, names));
        }
    }

    /** Returns a member's name after the simple name of its class, like `System.out`. */
    private static String shortName(Element member) {
        return String.join(".", member.getEnclosingElement().getSimpleName(), member.getSimpleName());
    }

    @Override
    public Void visitClass(ClassTree node, Void nothing) {
        TypeElement type = (TypeElement) currentElement();
        enclosingNames.add(type.getSimpleName().toString());
        if (!type.getQualifiedName().contentEquals(entry)) {
            boolean hasMethods = !ElementFilter.methodsIn(type.getEnclosedElements()).isEmpty();
            List<String> excusedIn = new ArrayList<>(enclosingNames.subList(0, enclosingNames.size() - (hasMethods ? 1 : 0)));
            uses.add(List.of(List.of("class"), source.name, line(node), excusedIn, false));
        }
        super.visitClass(node, nothing);
        enclosingNames.remove(enclosingNames.size() - 1);
        return null;
    }

    @Override
    public Void visitMethod(MethodTree node, Void nothing) {
        ExecutableElement method = (ExecutableElement) currentElement();
        reuse.checkDeclaration(method);
        enter(method, node, node.getReturnType() == null ? node : node.getReturnType());
        super.visitMethod(node, nothing);
        return leave();
    }

    /** Treats a field that holds a lambda as a function. */
    @Override
    public Void visitVariable(VariableTree node, Void nothing) {
        Element field = currentElement();
        if (!(node.getInitializer() instanceof LambdaExpressionTree) || field.getKind() != ElementKind.FIELD) {
            return super.visitVariable(node, nothing);
        }
        enter(field, node, node);
        super.visitVariable(node, nothing);
        return leave();
    }

    /** Starts a function: lines and calls count towards it until `leave`. */
    private void enter(Element element, Tree whole, Tree heading) {
        Function function = new Function();
        function.file = source.name;
        function.line = line(heading);
        if (isInSource(whole) && !source.isProvided) {
            functions.put(element, function);
        }
        openFunctions.push(function);
        enclosingNames.add(nameOf(element));
    }

    private Void leave() {
        enclosingNames.remove(enclosingNames.size() - 1);
        openFunctions.pop();
        return null;
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree node, Void nothing) {
        recordCall(element(node.getMethodSelect()), node, node.getArguments(), true);
        if (node.getMethodSelect() instanceof MemberSelectTree && !openFunctions.isEmpty()) { // It may be a field's lambda.
            openFunctions.peek().mayCall.add(element(((MemberSelectTree) node.getMethodSelect()).getExpression()));
        }
        return super.visitMethodInvocation(node, nothing);
    }

    @Override
    public Void visitMemberReference(MemberReferenceTree node, Void nothing) {
        recordCall(currentElement(), node, List.of(), true);
        return super.visitMemberReference(node, nothing);
    }

    @Override
    public Void visitNewClass(NewClassTree node, Void nothing) {
        Element constructor = currentElement();
        recordCall(constructor, node, node.getArguments(), false);
        TypeElement made = constructor == null ? null : (TypeElement) constructor.getEnclosingElement();
        if (made != null && !openFunctions.isEmpty() && reuse.extendsLibrary(made)) {
            for (ExecutableElement method : ElementFilter.methodsIn(made.getEnclosedElements())) {
                if (TASKS.contains(nameOf(method))) {
                    openFunctions.peek().mayCall.add(method);
                }
            }
        }
        return super.visitNewClass(node, nothing);
    }

    /** Records a call of a method or constructor, under every name by which a rule may match it. */
    private void recordCall(Element callee, Tree node, List<? extends ExpressionTree> arguments, boolean isMethod) {
        if (!(callee instanceof ExecutableElement) || !isInSource(node)) {
            return;
        }
        String name = nameOf(callee);
        Element owner = callee.getEnclosingElement();
        String full = String.join(".", owner.toString(), name);
        if (!openFunctions.isEmpty()) {
            openFunctions.peek().calls.putIfAbsent(callee, line(node));
        }
        List<String> names = new ArrayList<>();
        if (reuse.isStudents(callee)) {
            names.addAll(List.of(name, shortName(callee)));
        } else if (isMethod) {
            names.addAll(List.of(shortName(callee), full, EXITS.contains(full) ? "exit" : ".".concat(name)));
            Tree method = node instanceof MethodInvocationTree ? ((MethodInvocationTree) node).getMethodSelect() : null;
            Element receiver = method instanceof MemberSelectTree ? element(((MemberSelectTree) method).getExpression()) : null;
            if (isLibraryField(receiver)) {
                names.add(0, String.join(".", shortName(receiver), name));
            }
            if (method instanceof MemberSelectTree && !callee.getModifiers().contains(Modifier.STATIC)) {
                addInheritedNames(typeOf(((MemberSelectTree) method).getExpression()), callee, names);
            }
            // Calls on an object that was made elsewhere are no further uses of its class.
            if (callee.getModifiers().contains(Modifier.STATIC) || owner.getKind().isInterface()) {
                names.addAll(memberContainers(owner));
            }
        } else {
            if (!arguments.isEmpty() && qualifiedName(element(arguments.get(0))).equals("java.lang.System.in")) {
                names.add(name.concat("(System.in)"));
            }
            names.addAll(containerNames(owner));
        }
        uses.add(use(names, node, reuse.isStudents(callee)));
    }
}
