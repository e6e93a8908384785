package rungrader;

import com.sun.source.tree.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;

/** Collects what source rules need from javac's typed syntax trees: methods, calls, constructs and imports. */
final class RuleScanner extends UnitScanner {
    private static final Set<String> EXITS =
            Set.of("java.lang.System.exit", "java.lang.Runtime.exit", "java.lang.Runtime.halt");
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

    /** A method, a constructor, or a field that holds a lambda. */
    private static final class Function {
        String file;
        long line;
        final Set<Long> lines = new HashSet<>();
        final Map<Element, Long> calls = new LinkedHashMap<>();
        final Set<Element> mayCall = new LinkedHashSet<>();
    }

    private final String entry;
    private final Map<Element, Function> functions = new LinkedHashMap<>();
    private final List<Object> uses = new ArrayList<>();
    private final List<Object> imports = new ArrayList<>();
    private final Deque<Function> openFunctions = new ArrayDeque<>();
    private final List<String> enclosingNames = new ArrayList<>();
    private String header;

    /** `entry` is the qualified name of the entry class. */
    RuleScanner(Analysis analysis, String entry) {
        super(analysis);
        this.entry = entry;
    }

    /** Scans the student's files, and returns members of the compiler's reply. compiler.py parses the rows. */
    Map<String, Object> report() {
        scanAll();
        List<Element> all = new ArrayList<>(functions.keySet());
        List<Object> rows = new ArrayList<>();
        functions.forEach((method, function) -> {
            List<Object> calls = new ArrayList<>();
            List<Integer> mayCall = new ArrayList<>();
            function.calls.forEach((callee, line) -> calls.add(List.of(all.indexOf(callee), line)));
            for (int index = 0; index < all.size(); index++) {
                Element other = all.get(index);
                if (function.mayCall.contains(other) || overridesAny(other, function.calls.keySet())) {
                    mayCall.add(index);
                }
            }
            int arity = method instanceof ExecutableElement ? ((ExecutableElement) method).getParameters().size() : -1;
            rows.add(List.of(ownerOf(method), nameOf(method), arity, function.file, function.line,
                    function.lines.size(), calls, mayCall));
        });
        return Json.object("functions", rows, "uses", uses, "imports", imports, "header", Objects.toString(header, ""));
    }

    /** Skips a provided file. The text before the first class of the student's first file is the header. */
    @Override
    public Void visitCompilationUnit(CompilationUnitTree unit, Void nothing) {
        if (source.isProvided) {
            return null;
        }
        if (header == null) {
            header = unit.getTypeDecls().isEmpty() ? "" : source.text.substring(0, start(unit.getTypeDecls().get(0)));
        }
        return super.visitCompilationUnit(unit, nothing);
    }

    private boolean isStudents(Element element) {
        Source declaring = analysis.sourceDeclaring(element);
        return declaring != null && !declaring.isProvided;
    }

    /** Returns whether `method` overrides one of `callees`, so that a call of that one may reach it. */
    private boolean overridesAny(Element method, Set<Element> callees) {
        TypeElement owner = (TypeElement) method.getEnclosingElement();
        return method instanceof ExecutableElement && callees.stream()
                .anyMatch(each -> elements.overrides((ExecutableElement) method, (ExecutableElement) each, owner));
    }

    /** Returns a method's name or, for a constructor, that of its class. */
    private static String nameOf(Element method) {
        Element named = method.getKind() == ElementKind.CONSTRUCTOR ? method.getEnclosingElement() : method;
        return named.getSimpleName().toString();
    }

    /** Returns the simple name of a member's class. An anonymous class is named after its parent. */
    private static String ownerOf(Element member) {
        TypeElement type = (TypeElement) member.getEnclosingElement();
        if (type.getNestingKind() == NestingKind.ANONYMOUS) {
            TypeMirror parent = type.getInterfaces().isEmpty() ? type.getSuperclass() : type.getInterfaces().get(0);
            return "anonymous " + classOf(parent).getSimpleName();
        }
        return type.getSimpleName().toString();
    }

    /** Returns the JSON row for a use: the names that a rule may match, its place, and the definitions around it. */
    private List<Object> use(List<String> names, Tree node, boolean callsOwnFunction) {
        return List.of(names, source.name, startLine(node), new ArrayList<>(enclosingNames), callsOwnFunction);
    }

    /** Counts a node's lines towards the functions around it, and records it if it is a construct like `for`. */
    @Override
    public Void scan(Tree node, Void nothing) {
        if (node != null && isInSource(node)) {
            for (Function function : openFunctions) {
                function.lines.addAll(List.of(startLine(node), endLine(node)));
            }
            List<String> names = CONSTRUCTS.get(node.getKind().name());
            if (names != null && !isImplicitJump(node, names.get(0))) {
                uses.add(use(names, node, false));
            }
        }
        return super.scan(node, nothing);
    }

    /** Returns whether it is a `break` or `yield` that javac generated for `case 1 -> x`. */
    private boolean isImplicitJump(Tree node, String keyword) {
        return List.of("break", "yield").contains(keyword) && !source.text.startsWith(keyword, start(node));
    }

    /** Records an import from the JDK. */
    @Override
    public Void visitImport(ImportTree node, Void nothing) {
        String owner = String.valueOf(beforeDot(node.getQualifiedIdentifier()));
        Element found = elements.getTypeElement(owner);
        found = found == null ? elements.getPackageElement(owner) : found;
        if (found == null || isInJdk(found)) {
            imports.add(use(List.of(node.getQualifiedIdentifier().toString().replace(".*", "")), node, false));
        }
        return null;
    }

    /** Records a fully qualified class as an import, and a library's static field as a use. */
    @Override
    public Void visitMemberSelect(MemberSelectTree node, Void nothing) {
        Element named = currentElement();
        boolean followsPackage = element(node.getExpression()) instanceof PackageElement;
        if (named instanceof TypeElement && followsPackage && isInJdk(named) && isInSource(node)) {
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

    /** Records a use if `node`, which refers to `named`, reads or sets a library's static field. */
    private void recordField(Element named, Tree node) {
        if (isLibraryField(named) && isInSource(node)) {
            List<String> names = new ArrayList<>(List.of(shortName(named)));
            names.addAll(memberContainers(named.getEnclosingElement()));
            uses.add(use(names, node, false));
        }
    }

    /** Returns whether it is a static field that the student has not declared, like `System.out`. */
    private boolean isLibraryField(Element element) {
        return element != null && element.getKind() == ElementKind.FIELD
                && isStatic(element) && !isStudents(element)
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
        TypeElement owner = classOf(type);
        Name name = method.getSimpleName();
        List<? extends Element> members = owner == null ? List.of() : elements.getAllMembers(owner);
        if (members.stream().map(Element::getSimpleName).anyMatch(name::equals)) {
            names.add(owner.getSimpleName() + "." + name);
            addInheritedNames(owner.getSuperclass(), method, names);
            owner.getInterfaces().forEach(each -> addInheritedNames(each, method, names));
        }
    }

    /** Returns a member's name after the simple name of its class, like `System.out`. */
    private static String shortName(Element member) {
        return String.join(".", member.getEnclosingElement().getSimpleName(), member.getSimpleName());
    }

    /** Records each class but the entry as a use of `class`. One without methods counts as inside itself. */
    @Override
    public Void visitClass(ClassTree node, Void nothing) {
        TypeElement type = (TypeElement) currentElement();
        enclosingNames.add(type.getSimpleName().toString());
        if (!type.getQualifiedName().contentEquals(entry)) {
            boolean hasMethods = !ElementFilter.methodsIn(type.getEnclosedElements()).isEmpty();
            int depth = enclosingNames.size() - (hasMethods ? 1 : 0);
            List<String> excusedIn = List.copyOf(enclosingNames.subList(0, depth));
            uses.add(List.of(List.of("class"), source.name, startLine(node), excusedIn, false));
        }
        super.visitClass(node, nothing);
        enclosingNames.remove(enclosingNames.size() - 1);
        return null;
    }

    @Override
    public Void visitMethod(MethodTree node, Void nothing) {
        enterFunction(currentElement(), node, node.getReturnType() == null ? node : node.getReturnType());
        super.visitMethod(node, nothing);
        return leaveFunction();
    }

    /** Treats a field that holds a lambda as a function. */
    @Override
    public Void visitVariable(VariableTree node, Void nothing) {
        Element field = currentElement();
        if (!(node.getInitializer() instanceof LambdaExpressionTree) || field.getKind() != ElementKind.FIELD) {
            return super.visitVariable(node, nothing);
        }
        enterFunction(field, node, node);
        super.visitVariable(node, nothing);
        return leaveFunction();
    }

    /** Starts a function: lines and calls count towards it until `leaveFunction`. */
    private void enterFunction(Element element, Tree whole, Tree heading) {
        Function function = new Function();
        function.file = source.name;
        function.line = startLine(heading);
        if (isInSource(whole)) {
            functions.put(element, function);
        }
        openFunctions.push(function);
        enclosingNames.add(nameOf(element));
    }

    /** Ends the innermost function. */
    private Void leaveFunction() {
        enclosingNames.remove(enclosingNames.size() - 1);
        openFunctions.pop();
        return null;
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree node, Void nothing) {
        Tree receiver = beforeDot(node.getMethodSelect());
        recordCall(element(node.getMethodSelect()), node, receiver);
        if (receiver != null && !openFunctions.isEmpty()) { // It may be a field's lambda.
            openFunctions.peek().mayCall.add(element(receiver));
        }
        return super.visitMethodInvocation(node, nothing);
    }

    @Override
    public Void visitMemberReference(MemberReferenceTree node, Void nothing) {
        recordCall(currentElement(), node, null);
        return super.visitMemberReference(node, nothing);
    }

    /** Records a constructor's call. If it makes a task, such as a thread, the library may call its `run`. */
    @Override
    public Void visitNewClass(NewClassTree node, Void nothing) {
        Element constructor = currentElement();
        recordCall(constructor, node, null);
        TypeElement made = (TypeElement) constructor.getEnclosingElement();
        if (!openFunctions.isEmpty() && mayBeLibraryTask(made)) {
            for (ExecutableElement method : ElementFilter.methodsIn(made.getEnclosedElements())) {
                if (TASKS.contains(nameOf(method))) {
                    openFunctions.peek().mayCall.add(method);
                }
            }
        }
        return super.visitNewClass(node, nothing);
    }

    /** Returns whether a class outside the JDK has a superclass other than Object, or an interface of the JDK. */
    private boolean mayBeLibraryTask(TypeElement type) {
        boolean hasSuperclass = !type.getSuperclass().toString().equals("java.lang.Object");
        boolean implementsJdk = type.getInterfaces().stream().anyMatch(each -> isInJdk(classOf(each)));
        return !isInJdk(type) && (hasSuperclass || implementsJdk);
    }

    /** Records that `node` calls a method or constructor. `receiver` is what stands before its dot, or null. */
    private void recordCall(Element callee, Tree node, Tree receiver) {
        if (!(callee instanceof ExecutableElement) || !isInSource(node)) {
            return;
        }
        if (!openFunctions.isEmpty()) {
            openFunctions.peek().calls.putIfAbsent(callee, startLine(node));
        }
        if (isStudents(callee)) {
            uses.add(use(List.of(nameOf(callee), shortName(callee)), node, true));
        } else if (node instanceof NewClassTree) {
            uses.add(use(constructorNames(callee, ((NewClassTree) node).getArguments()), node, false));
        } else {
            uses.add(use(methodNames(callee, receiver), node, false));
        }
    }

    /** Returns every name by which a rule may match a library's constructor, such as `Scanner(System.in)`. */
    private List<String> constructorNames(Element constructor, List<? extends Tree> arguments) {
        List<String> names = new ArrayList<>(containerNames(constructor.getEnclosingElement()));
        if (!arguments.isEmpty() && qualifiedName(element(arguments.get(0))).equals("java.lang.System.in")) {
            names.add(0, nameOf(constructor) + "(System.in)");
        }
        return names;
    }

    /** Returns every name by which a rule may match a library's method that is called on `receiver`, or on null. */
    private List<String> methodNames(Element method, Tree receiver) {
        Element owner = method.getEnclosingElement();
        String name = nameOf(method);
        String full = owner + "." + name;
        String brief = EXITS.contains(full) ? "exit" : "." + name;
        List<String> names = new ArrayList<>(List.of(shortName(method), full, brief));
        if (isLibraryField(element(receiver))) {
            names.add(0, shortName(element(receiver)) + "." + name);
        }
        if (receiver != null && !isStatic(method)) {
            addInheritedNames(typeOf(receiver), method, names);
        }
        // Calls on an object that was made elsewhere are no further uses of its class.
        if (isStatic(method) || owner.getKind().isInterface()) {
            names.addAll(memberContainers(owner));
        }
        return names;
    }
}
