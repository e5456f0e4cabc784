"""Loads the compiled searches as plain machine code, so that an engine starts without importing Numba.

A *kernel* is a module of Numba functions that work on one ctypes structure and allocate nothing. Importing
it saves its object code (see `kernels/export.py`); from then on only LLVM's linker is needed.
"""

import ctypes
import mmap
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from arena.solver.compiling import build_folder, load_compiled, loading

_Memory = TypeVar("_Memory", bound=ctypes.Structure)


def object_file(kernel: str) -> Path:
    return build_folder(kernel) / "kernel.o"


def entry_point(kernel: str, name: str, memory: ctypes.Structure) -> Callable[[], int]:
    """A kernel's function, bound to the structure that it works on."""
    signature = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.POINTER(type(memory)))
    function, pointer = signature(_linked(kernel).get_function_address(name)), ctypes.pointer(memory)
    return lambda: int(function(pointer))


def allocate(layout: type[_Memory]) -> _Memory:
    """A structure that takes up memory only where it is written to."""
    return layout.from_buffer(mmap.mmap(-1, ctypes.sizeof(layout), flags=mmap.MAP_PRIVATE))


def target_machine() -> Any:
    """For any processor of this architecture: a cache may be copied to another machine."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(opt=3, jit=True)


@cache
@loading()
def _linked(kernel: str) -> Any:
    import llvmlite.binding as llvm

    if not object_file(kernel).exists():
        load_compiled(kernel)
    machine = target_machine()
    linker = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    linker.add_object_file(llvm.ObjectFileRef.from_data(object_file(kernel).read_bytes()))
    linker.finalize_object()
    return linker
