"""Gives every child the same heap, whatever the fork server has done before.

An object's hash is its address, so the order of a set depends on where Python's allocator puts each object. While it
serves, the fork server therefore takes its own memory from the C library, and leaves Python's pools as they were.
A list that grows from empty still uses the pools, so the fork server must keep none from one case to the next.
"""

import ctypes
import gc

_RAW, _MEMORY, _OBJECTS = range(3)  # PyMemAllocatorDomain
_CONTEXT, _MALLOC, _CALLOC = range(3)  # in PyMemAllocatorEx; its `realloc` and `free` cope with either kind of block
_Allocator = ctypes.c_void_p * 5
_Malloc = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.c_void_p, ctypes.c_size_t)
_SMALL_SIZES = range(16, 513, 16)
_PAGE, _POOL_HEADER = 4096, 48
_SURELY_NEW = 8  # blocks in a row from the start of a pool
_MAX_FILLED = 2**17  # bytes of each size; another allocator may have no such pools


class Heap:
    """Switches Python's small-object allocator off while the server runs, and on again in each child."""

    def __init__(self) -> None:
        self._set = ctypes.pythonapi.PyMem_SetAllocator
        self._set.restype = None
        self._pooled = _allocator(_OBJECTS)
        self._unpooled = _allocator(_OBJECTS)
        raw = _allocator(_RAW)
        if not self._pooled[_CONTEXT] and not raw[_CONTEXT]:  # Otherwise debugging hooks are installed.
            self._unpooled[_MALLOC] = raw[_MALLOC]
            self._unpooled[_CALLOC] = raw[_CALLOC]

    def suspend_pools(self) -> None:
        """Allocate from the C library from now on, so that Python's pools stay as they are."""
        ctypes.pythonapi.PyType_ClearCache()  # It holds names that it would otherwise free at any later time.
        gc.collect()
        gc.freeze()  # The next collection comes after a fork, and would copy every page that it looks at.
        self._set(_MEMORY, self._unpooled)
        self._set(_OBJECTS, self._unpooled)

    def fill_gaps(self) -> None:
        """Use up the pools' scattered free blocks, as the last step before serving.

        Which of them are free depends on the level, and a child would copy a whole page for each that it was given.
        """
        for size in _SMALL_SIZES:
            _start_new_pool(self._pooled, size)

    def resume_pools(self) -> None:
        """In a child, allocate from Python's pools again."""
        gc.collect()  # It empties the lists in which Python keeps freed tuples, lists and floats for reuse.
        self._set(_MEMORY, self._pooled)
        self._set(_OBJECTS, self._pooled)


def _start_new_pool(allocator: "ctypes.Array[ctypes.c_void_p]", size: int) -> None:
    """Allocate blocks of `size` bytes, and never free them, until they come from a pool that was unused."""
    allocate = _Malloc(allocator[_MALLOC] or 0)
    context = allocator[_CONTEXT]
    first = last = 0  # of the blocks in a row
    for _ in range(_MAX_FILLED // size):
        address = allocate(context, size)
        if address != last + size:
            first = address
        last = address
        if first % _PAGE == _POOL_HEADER and last - first == _SURELY_NEW * size:
            return


def _allocator(domain: int) -> "ctypes.Array[ctypes.c_void_p]":
    """Return the function table of Python's present allocator for a domain."""
    allocator = _Allocator()
    ctypes.pythonapi.PyMem_GetAllocator(domain, allocator)
    return allocator
