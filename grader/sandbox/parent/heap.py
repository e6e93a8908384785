"""Gives every child the same heap, whatever the warm parent has done before.

An object's hash is its address, so the order of a set depends on where Python's allocator puts each object. While it
serves, the parent therefore takes its own memory from the C library, and leaves Python's pools as they were.
A list that grows from empty still uses the pools, so the parent must keep none from one case to the next.
"""

import ctypes
import gc

_RAW, _MEMORY, _OBJECTS = range(3)  # PyMemAllocatorDomain
_CONTEXT, _MALLOC, _CALLOC = range(3)  # in PyMemAllocatorEx; its `realloc` and `free` cope with either kind of block
_Allocator = ctypes.c_void_p * 5
_ALIGNMENT = 16
_SMALL_SIZES = range(_ALIGNMENT, 513, _ALIGNMENT)
_PAST_THE_GAPS = 8  # blocks in a row
_MOST_GAPS = 2000  # of one size; another C library may never give blocks in a row


class Heap:
    def __init__(self) -> None:
        self._set = ctypes.pythonapi.PyMem_SetAllocator
        self._set.restype = None
        self._pooled = _allocator(_OBJECTS)
        self._unpooled = _allocator(_OBJECTS)
        raw = _allocator(_RAW)
        if not self._pooled[_CONTEXT] and not raw[_CONTEXT]:  # Otherwise debugging hooks are installed.
            self._unpooled[_MALLOC] = raw[_MALLOC]
            self._unpooled[_CALLOC] = raw[_CALLOC]

    def set_aside(self) -> None:
        ctypes.pythonapi.PyType_ClearCache()  # It holds names that it would otherwise free at any later time.
        gc.collect()
        _fill_gaps(ctypes.pythonapi.PyObject_Malloc)
        self._set(_MEMORY, self._unpooled)
        self._set(_OBJECTS, self._unpooled)

    def tidy(self) -> None:
        """Call it last before serving."""
        _fill_gaps(ctypes.pythonapi.PyMem_RawMalloc)

    def take_back(self) -> None:
        gc.collect()  # It empties the lists in which Python keeps freed tuples, lists and floats for reuse.
        self._set(_MEMORY, self._pooled)
        self._set(_OBJECTS, self._pooled)


def _fill_gaps(allocate: "ctypes._NamedFuncPointer") -> None:
    """Use up the scattered free blocks of an allocator. A child would copy a whole page for each that it was given."""
    allocate.argtypes = (ctypes.c_size_t,)
    allocate.restype = ctypes.c_size_t
    for size in _SMALL_SIZES:
        in_a_row = last = 0
        for _ in range(_MOST_GAPS):
            address = allocate(size)
            in_a_row = in_a_row + 1 if 0 < address - last <= size + _ALIGNMENT else 0
            last = address
            if in_a_row == _PAST_THE_GAPS:
                break


def _allocator(domain: int) -> "ctypes.Array[ctypes.c_void_p]":
    allocator = _Allocator()
    ctypes.pythonapi.PyMem_GetAllocator(domain, allocator)
    return allocator
