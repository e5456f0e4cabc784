"""The loading of compiled searches as plain machine code, so that an engine need not import Numba.

A *kernel* is a module of Numba functions that work on one ctypes structure and allocate nothing. Importing
it saves its object code (see `kernels/export.py`); from then on only LLVM's linker is needed.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from arena.sdk.linking import allocate as allocate
from arena.sdk.linking import bound, link
from arena.sdk.linking import target_machine as target_machine
from arena.solver.compiling import build_folder, load_compiled, loading


def object_file(kernel: str) -> Path:
    """Return the path at which the machine code of the kernel module named `kernel` is cached."""
    return build_folder(kernel) / "kernel.o"


def entry_point(kernel: str, name: str, memory: ctypes.Structure) -> Callable[[], int]:
    """Return the kernel's function `name`, bound to `memory`. The kernel is compiled first if need be."""
    return bound(_link(kernel), name, memory)


@cache
@loading()
def _link(kernel: str) -> Any:
    """Link the kernel's object file into this process, and return the linker that holds its code."""
    if not object_file(kernel).exists():
        load_compiled(kernel)
    return link(object_file(kernel).read_bytes())
