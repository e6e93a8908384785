package rungrader;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Numbers the objects that the grader may refer to again. An object keeps its number. */
final class Handles {
    private static final Object NULL = new Object();
    private final List<Handle> byNumber = new ArrayList<>();
    private final Map<Handle, Handle> byIdentity = new HashMap<>();
    private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

    /** A soft reference, so that a result which nothing else uses is collected before the heap runs out. */
    private static final class Handle extends SoftReference<Object> {
        final int hash;
        final int number;
        Object strongReference;
        Type declared;

        Handle(Object value, int number, ReferenceQueue<Object> queue) {
            super(value, queue);
            this.number = number;
            hash = System.identityHashCode(value);
        }

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Handle && ((Handle) other).get() == get() && (get() != null || other == this);
        }
    }

    /** Returns the number by which the grader knows a value, which gets the next one if it is new. */
    synchronized long number(Object value) {
        return handle(value).number;
    }

    /** Returns a value's number, and protects the value from the collector. */
    synchronized long keep(Object value) {
        Handle handle = handle(value);
        handle.strongReference = value;
        return handle.number;
    }

    /** Records the generic type that the code declares for a value, which does not know its own type arguments. */
    synchronized void declare(Object value, Type type) {
        Handle handle = byIdentity.get(new Handle(value, -1, null));
        if (handle != null && !(type instanceof Class)) {
            handle.declared = type;
        }
    }

    /** Returns what the type variables of a value's class stand for, as far as that is known. */
    synchronized TypeBindings typesOf(Object value) {
        return value == null ? new TypeBindings() : new TypeBindings(value.getClass(), handle(value).declared);
    }

    /** Returns the object with this number. Throws OutOfMemoryError if it has been collected. */
    synchronized Object get(Object number) {
        Handle handle = byNumber.get(((Long) number).intValue());
        Object value = handle == null ? null : handle.get();
        if (value == null) {
            throw new OutOfMemoryError(); // To hold on to it would have passed the limit.
        }
        return value == NULL ? null : value;
    }

    /** Returns the handle of a value, which is made if it is new. Handles of collected objects are dropped first. */
    private Handle handle(Object value) {
        for (Reference<?> gone; (gone = collected.poll()) != null; ) {
            byIdentity.remove(gone);
            byNumber.set(((Handle) gone).number, null);
        }
        Handle added = new Handle(value == null ? NULL : value, byNumber.size(), collected);
        Handle known = byIdentity.putIfAbsent(added, added);
        if (known != null) {
            added.clear(); // so that it never reaches the queue
            return known;
        }
        byNumber.add(added);
        return added;
    }
}
