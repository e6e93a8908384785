// The objects that the grader may refer to again. An object keeps its number.
package rungrader;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

final class Handles {
    private static final Object NULL = new Object();
    private final List<Handle> byNumber = new ArrayList<>();
    private final Map<Handle, Handle> byIdentity = new HashMap<>();
    private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

    /** It is soft, so that a result which nothing else uses gives way before the heap runs out. */
    private static final class Handle extends SoftReference<Object> {
        final int hash;
        final int number;
        Object kept;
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

    synchronized long number(Object value) {
        return handle(value).number;
    }

    /** The number of a value that is never collected. */
    synchronized long keep(Object value) {
        Handle handle = handle(value);
        handle.kept = value;
        return handle.number;
    }

    /** Notes the type that the code gives a value, as the value itself does not know its type arguments. */
    synchronized void declare(Object value, Type type) {
        Handle handle = byIdentity.get(new Handle(value, -1, null));
        if (handle != null && !(type instanceof Class)) {
            handle.declared = type;
        }
    }

    synchronized Types typesOf(Object value) {
        if (value == null) {
            return new Types();
        }
        Handle handle = byIdentity.get(new Handle(value, -1, null));
        return new Types(value.getClass(), handle == null ? null : handle.declared);
    }

    synchronized Object get(Object number) {
        Handle handle = byNumber.get(((Long) number).intValue());
        Object value = handle == null ? null : handle.get();
        if (value == null) {
            throw new OutOfMemoryError(); // To hold on to it would have passed the limit.
        }
        return value == NULL ? null : value;
    }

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
