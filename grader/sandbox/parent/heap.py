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
        self._set(_MEMORY, self._unpooled)
        self._set(_OBJECTS, self._unpooled)

    def take_back(self) -> None:
        gc.collect()  # It empties the lists in which Python keeps freed tuples, lists and floats for reuse.
        self._set(_MEMORY, self._pooled)
        self._set(_OBJECTS, self._pooled)


def _allocator(domain: int) -> "ctypes.Array[ctypes.c_void_p]":
    allocator = _Allocator()
    ctypes.pythonapi.PyMem_GetAllocator(domain, allocator)
    return allocator
