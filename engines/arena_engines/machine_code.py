"""The loading of compiled searches as plain machine code, so that an engine need not import Numba.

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
    """Return the path at which the machine code of the kernel module named `kernel` is cached."""
    return build_folder(kernel) / "kernel.o"


def entry_point(kernel: str, name: str, memory: ctypes.Structure) -> Callable[[], int]:
    """Return the kernel's function `name`, bound to `memory`. The kernel is compiled first if need be."""
    signature = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.POINTER(type(memory)))
    function, pointer = signature(_link(kernel).get_function_address(name)), ctypes.pointer(memory)
    return lambda: int(function(pointer))


def allocate(layout: type[_Memory]) -> _Memory:
    """Allocate a structure of zeros, which takes up memory only where it is written to."""
    return layout.from_buffer(mmap.mmap(-1, ctypes.sizeof(layout), flags=mmap.MAP_PRIVATE))


def target_machine() -> Any:
    """Return an LLVM target for any processor of this architecture, since a cache may be copied elsewhere."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(opt=3, jit=True)


@cache
@loading()
def _link(kernel: str) -> Any:
    """Link the kernel's object file into this process, and return the linker that holds its code."""
    import llvmlite.binding as llvm

    if not object_file(kernel).exists():
        load_compiled(kernel)
    machine = target_machine()
    linker = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    linker.add_object_file(llvm.ObjectFileRef.from_data(object_file(kernel).read_bytes()))
    linker.finalize_object()
    return linker
