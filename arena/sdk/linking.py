"""The linking of a compiled search's object file into this process, which needs LLVM but not Numba."""

from __future__ import annotations

import ctypes
import mmap
from collections.abc import Callable
from typing import Any, TypeVar

_Memory = TypeVar("_Memory", bound=ctypes.Structure)


def allocate(layout: type[_Memory]) -> _Memory:
    """Allocate a structure of zeros, which takes up memory only where it is written to."""
    return layout.from_buffer(mmap.mmap(-1, ctypes.sizeof(layout), flags=mmap.MAP_PRIVATE))


def target_machine() -> Any:
    """Return an LLVM target for any processor of this architecture, since a cache may be copied elsewhere."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(opt=3, jit=True)


def link(object_code: bytes) -> Any:
    """Link object code into this process, and return the linker. The code lasts as long as that does."""
    import llvmlite.binding as llvm

    machine = target_machine()
    linker = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    linker.add_object_file(llvm.ObjectFileRef.from_data(object_code))
    linker.finalize_object()
    return linker


def bound(linker: Any, name: str, memory: ctypes.Structure) -> Callable[[], int]:
    """Return the linked function `name`, with `memory` as its argument."""
    signature = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.POINTER(type(memory)))
    function, pointer = signature(linker.get_function_address(name)), ctypes.pointer(memory)
    return lambda: int(function(pointer))
