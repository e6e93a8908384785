"""The allow-list for code in a suite's JVM. Anything beyond it could reach the tests or the harness."""

import functools
import os
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence

from grader.languages.java import junit
from grader.languages.java.symbols import Symbols, top_level_class

_MAX_NAMED = 5
_JDK = ("java.", "javax.", "jdk.", "sun.", "com.sun.", "org.w3c.", "org.xml.", "org.ietf.", "netscape.")
_PACKAGES = """java.lang java.lang.annotation java.lang.ref java.lang.runtime java.lang.constant java.lang.management
    java.io java.math java.net java.net.http java.nio java.nio.channels java.nio.charset java.nio.file
    java.nio.file.attribute java.security java.security.interfaces java.security.spec java.sql java.text java.time
    java.time.chrono java.time.format java.time.temporal java.time.zone java.util java.util.concurrent
    java.util.concurrent.atomic java.util.concurrent.locks java.util.function java.util.logging java.util.prefs
    java.util.random java.util.regex java.util.stream java.util.zip java.applet java.awt java.awt.color
    java.awt.datatransfer java.awt.dnd java.awt.event java.awt.font java.awt.geom java.awt.image java.awt.print
    javax.accessibility javax.crypto javax.crypto.spec javax.imageio javax.imageio.stream javax.net javax.net.ssl
    javax.sound.midi javax.sound.sampled javax.swing javax.swing.border javax.swing.colorchooser javax.swing.event
    javax.swing.filechooser javax.swing.plaf javax.swing.plaf.basic javax.swing.plaf.metal javax.swing.plaf.nimbus
    javax.swing.table javax.swing.text javax.swing.tree javax.swing.undo javax.xml.parsers org.w3c.dom org.xml.sax
    org.xml.sax.helpers com.sun.net.httpserver"""
# Outside those: making a generic array, observers, and what allowed classes inherit.
_CLASSES = """java.lang.reflect.Array java.beans.PropertyChangeEvent java.beans.PropertyChangeListener
    java.beans.PropertyChangeSupport java.nio.channels.spi.AbstractInterruptibleChannel
    java.nio.channels.spi.AbstractSelectableChannel javax.security.auth.Destroyable
    javax.swing.plaf.synth.SynthLookAndFeel javax.swing.plaf.synth.SynthStyle"""
_RESOURCES = "getResource getResourceAsStream"
# Inside those: the classes of which only some members may be used.
_RESTRICTED_CLASSES = {
    "java.lang.Class": f"""getName getSimpleName getTypeName getCanonicalName getPackageName getSuperclass toString cast
        isInstance isAssignableFrom isArray isEnum isPrimitive isInterface isRecord getComponentType componentType
        getEnumConstants desiredAssertionStatus getClassLoader getPackage getInterfaces getEnclosingClass asSubclass
        getDeclaringClass isAnonymousClass isLocalClass isMemberClass isSealed arrayType {_RESOURCES}""",
    "java.lang.ClassLoader": f"getSystemClassLoader getSystemResource getSystemResourceAsStream {_RESOURCES}",
    "java.lang.reflect.Method": "getName",
    "java.lang.Runtime": """getRuntime availableProcessors freeMemory totalMemory maxMemory gc exit halt version
        addShutdownHook removeShutdownHook""",
    "java.lang.System": """in out err setIn setOut setErr console currentTimeMillis nanoTime arraycopy identityHashCode
        getProperty getProperties setProperty clearProperty getenv lineSeparator exit gc getLogger runFinalization""",
    "javax.swing.UIDefaults": "put putDefaults getColor getFont getIcon getString",
}
_FORBIDDEN_CLASSES = """java.lang.Module java.lang.ModuleLayer java.lang.Process java.lang.ProcessBuilder
    java.lang.ProcessHandle java.lang.StackWalker java.net.URLClassLoader java.security.SecureClassLoader
    java.util.ServiceLoader java.awt.Desktop javax.swing.UIDefaults$ProxyLazyValue"""
_ALLOWED_PACKAGES, _ALLOWED_CLASSES = set(_PACKAGES.split()), set(_CLASSES.split())
_ALLOWED_MEMBERS = {name: set(members.split()) for name, members in _RESTRICTED_CLASSES.items()}
_ALLOWED_MEMBERS |= {name: set() for name in _FORBIDDEN_CLASSES.split()}
# A student's class may have checks or tests of its own.
_ASSERTIONS = ("org.junit.Assert", "org.junit.jupiter.api.Assertions", "junit.framework.Assert")
# These have reflection of their own.
_INSIDE_JUNIT = ("org.junit.platform.", "org.junit.internal.", "org.junit.runners.model.", "org.junit.jupiter.engine.")
_SIGNS_OF_REFLECTION = (b"setAccessible", b"trySetAccessible", b"defineClass", b"sun/misc/Unsafe")
_NO_LIBRARY = (*_JDK, *junit.PACKAGES, "rungrader.", "javafx.")  # JavaFX counts as part of the platform.


def findings_in_code(symbols: Symbols, own: Collection[str], tests: Collection[str]) -> list[str]:
    """Describe each thing that the student's `own` classes do beyond the allow-list. `tests` are the suite's."""
    found = list(_findings(symbols, own, junit.PACKAGES))
    used = {
        each.owner
        for each in symbols.references
        if each.user in own and top_level_class(each.owner) != top_level_class(each.user)
    }
    for name in sorted(own):
        if (name in tests and name in used) or name.startswith((*junit.PACKAGES, "rungrader.")):
            found.append(f"{name} has the name of a class of the tests")
    return found


def findings_by_library(symbols: Symbols, own: Collection[str], jars: Sequence[str]) -> dict[str, str]:
    """Return each provided class or jar that the `own` classes use and that could reflect for them, with one use."""
    used = {each.owner: each.user for each in symbols.references if each.is_executed and each.user in own}
    found: dict[str, str] = {}
    for owner, user in sorted(used.items()):
        if owner in symbols.declarations:
            libraries = [owner] if owner not in own and any(_findings(symbols, [owner], ())) else []
        elif not owner.startswith(_NO_LIBRARY):
            libraries = [os.path.basename(jar) for jar in jars if owner in _classes_if_it_reflects(jar)]
        else:
            continue
        found |= dict.fromkeys(libraries, f"{_display_name(user)} uses {owner}, from provided code that reflects")
    return found


@functools.lru_cache(maxsize=64)
def _classes_if_it_reflects(jar: str) -> frozenset[str]:
    """Return the names of a jar's classes if any of them seems to use reflection, and otherwise none."""
    with zipfile.ZipFile(jar) as archive:
        paths = [path for path in archive.namelist() if path.endswith(".class")]
        if not any(sign in content for content in map(archive.read, paths) for sign in _SIGNS_OF_REFLECTION):
            return frozenset()
    return frozenset(path.removesuffix(".class").replace("/", ".") for path in paths)


def forbidden_in_tests(tests: Symbols) -> str:
    """Describe what a student's tests use with which they could read a solution, or return ""."""
    return summarize(_findings(tests, tests.declarations, _INSIDE_JUNIT))


def summarize(findings: Iterable[str]) -> str:
    """Join the first few distinct findings, and say how many more there are."""
    found = list(dict.fromkeys(findings))
    more = [f"{len(found) - _MAX_NAMED} more"] if len(found) > _MAX_NAMED else []
    return "; ".join(found[:_MAX_NAMED] + more)


def _findings(symbols: Symbols, classes: Collection[str], closed_packages: tuple[str, ...]) -> Iterator[str]:
    """Describe each native method of `classes`, and each use by them of what is not allowed or in `closed_packages`."""
    for name, members in symbols.declarations.items():
        for member, declaration in members:
            if name in classes and "native" in declaration.split():
                yield f"{_display_name(name)} has the native method {member}"
    for each in symbols.references:
        if each.is_executed and each.user in classes and each.owner not in classes:
            is_closed = each.owner.startswith(closed_packages) and each.owner not in _ASSERTIONS
            if is_closed or not _is_allowed(each.owner, each.member):
                yield f"{_display_name(each.user)} uses {each.owner}.{each.member}".removesuffix(".<init>")


def _is_allowed(owner: str, member: str) -> bool:
    """Return whether code may use this member of the class `owner`. Only the JDK's classes are restricted."""
    if not owner.startswith(_JDK) or owner in _ALLOWED_CLASSES:
        return True
    if owner in _ALLOWED_MEMBERS:
        return member in _ALLOWED_MEMBERS[owner]
    return owner.rpartition(".")[0] in _ALLOWED_PACKAGES


def _display_name(name: str) -> str:
    """Return the simple name of the top-level class that a binary name lies in."""
    return top_level_class(name).rpartition(".")[2]
