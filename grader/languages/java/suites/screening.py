"""Finding what compiled code uses past an allow-list. In a suite's JVM, that could reach the tests or the harness."""

from collections.abc import Collection, Iterator, Mapping

from grader.languages.java.suites import junit
from grader.languages.java.suites.classfiles import NATIVE, ClassFile
from grader.model.notes import FOR_STAFF

_MOST_NAMED = 5
_JDK = ("java.", "javax.", "jdk.", "sun.", "com.sun.", "org.w3c.", "org.xml.", "org.ietf.", "netscape.")
_PACKAGES = """java.lang java.lang.annotation java.lang.ref java.lang.runtime java.lang.constant java.io java.math
    java.net java.nio java.nio.channels java.nio.charset java.nio.file java.nio.file.attribute java.security java.text
    java.time java.time.chrono java.time.format java.time.temporal java.time.zone java.util java.util.concurrent
    java.util.concurrent.atomic java.util.concurrent.locks java.util.function java.util.logging java.util.random
    java.util.regex java.util.stream java.util.zip java.awt java.awt.event java.awt.font java.awt.geom java.awt.image
    javax.imageio javax.swing javax.swing.border javax.swing.event"""
# Outside those: what the compiler itself uses for lambdas and for joining strings, and making a generic array.
_CLASSES = """java.lang.invoke.LambdaMetafactory java.lang.invoke.StringConcatFactory java.lang.invoke.SerializedLambda
    java.lang.invoke.ConstantBootstraps java.lang.reflect.Array"""
_RESOURCES = "getResource getResourceAsStream"
# Inside those: the classes of which only some members may be used.
_ONLY = {
    "java.lang.Class": f"""getName getSimpleName getTypeName getCanonicalName getPackageName getSuperclass toString cast
        isInstance isAssignableFrom isArray isEnum isPrimitive isInterface isRecord getComponentType componentType
        getEnumConstants desiredAssertionStatus getClassLoader {_RESOURCES}""",
    "java.lang.ClassLoader": f"getSystemClassLoader getSystemResource getSystemResourceAsStream {_RESOURCES}",
    "java.lang.reflect.Method": "getName",
    "java.lang.Runtime": """getRuntime availableProcessors freeMemory totalMemory maxMemory gc exit halt version
        addShutdownHook removeShutdownHook""",
    "java.lang.System": """in out err setIn setOut setErr console currentTimeMillis nanoTime arraycopy identityHashCode
        getProperty getProperties setProperty clearProperty getenv lineSeparator exit gc""",
}
_NONE_OF = """java.lang.Module java.lang.ModuleLayer java.lang.Process java.lang.ProcessBuilder java.lang.ProcessHandle
    java.lang.StackWalker java.net.URLClassLoader java.security.SecureClassLoader java.util.ServiceLoader
    java.awt.Desktop javax.swing.UIDefaults"""
_ALLOWED_PACKAGES, _ALLOWED_CLASSES = set(_PACKAGES.split()), set(_CLASSES.split())
_ALLOWED_MEMBERS = {name: set(members.split()) for name, members in _ONLY.items()}
_ALLOWED_MEMBERS |= {name: set() for name in _NONE_OF.split()}
# These have reflection of their own.
_INSIDE_JUNIT = ("org.junit.platform.", "org.junit.internal.", "org.junit.runners.model.", "org.junit.jupiter.engine.")


def note(classes: Mapping[str, ClassFile], tests: Collection[str]) -> str:
    """For staff, or nothing. `classes` are the student's, and `tests` names those of the suite."""
    found = list(_findings(classes, junit.PACKAGES))
    for name in classes:
        if name in tests or name.startswith((*junit.PACKAGES, "rungrader.")):
            found.append(f"{name} has the name of a class of the tests")
    if not found:
        return ""
    return f"{FOR_STAFF}screening found that {_listed(found)}. Such code can read the tests or set their verdicts."


def forbidden_in_tests(classes: Mapping[str, ClassFile]) -> str:
    """What a student's tests use with which they could read a solution, or nothing."""
    return _listed(list(_findings(classes, _INSIDE_JUNIT)))


def _listed(found: list[str]) -> str:
    found = list(dict.fromkeys(found))
    more = [f"{len(found) - _MOST_NAMED} more"] if len(found) > _MOST_NAMED else []
    return "; ".join(found[:_MOST_NAMED] + more)


def _findings(classes: Mapping[str, ClassFile], closed_packages: tuple[str, ...]) -> Iterator[str]:
    for name, file in classes.items():
        user = name.rpartition(".")[2].partition("$")[0]
        for member in file.members:
            if member.flags & NATIVE:
                yield f"{user} has the native method {member.name}"
        for owner, used in file.uses:
            if owner not in classes and (owner.startswith(closed_packages) or not _is_allowed(owner, used)):
                yield f"{user} uses {owner}" if used == "<init>" else f"{user} uses {owner}.{used}"


def _is_allowed(owner: str, member: str) -> bool:
    if not owner.startswith(_JDK) or owner in _ALLOWED_CLASSES:
        return True
    members = _ALLOWED_MEMBERS.get(owner.partition("$")[0])
    if members is not None:
        return member in members
    return owner.rpartition(".")[0] in _ALLOWED_PACKAGES
