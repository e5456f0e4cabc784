"""The compilation of a kernel's functions into an object file that needs neither Numba nor Python."""

import ctypes
import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
import numpy as np

from arena_engines.machine_code import object_file, target_machine

_Function = TypeVar("_Function", bound=Callable[..., Any])
_numba: Any = numba
# No reference counts and no exceptions: either would call into Numba's run-time library.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "boundscheck": False}


def inlined(function: _Function) -> _Function:
    """Mark a function of a kernel, so that Numba compiles it into the entry points that call it."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(_Function, _numba.njit(**options, **_OPTIONS)(function))


def export(kernel: str, layout: type[ctypes.Structure], *entry_points: Callable[[Any], int]) -> None:
    """Compile and save entry points that each take a `layout`, unless the object file already exists."""
    path = object_file(kernel)
    if path.exists():
        return
    signature = _numba.int64(_numba.from_dtype(np.dtype(layout)))
    machine = target_machine()
    code = llvm.parse_assembly("")
    # The kernels' loops are too short to repay vectorizing.
    usual, _numba.config.LOOP_VECTORIZE = _numba.config.LOOP_VECTORIZE, False
    try:
        for function in entry_points:
            compiled = _numba.cfunc(signature, forceinline=True, **_OPTIONS)(function)
            code.link_in(_isolate(compiled, function.__name__, machine))
    finally:
        _numba.config.LOOP_VECTORIZE = usual
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}")
    with open(draft, "wb") as file:
        file.write(machine.emit_object(code))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _isolate(compiled: Any, name: str, machine: Any) -> Any:
    """Return the LLVM module of a C callback, with only that function left in it, renamed to `name`."""
    # Numba takes square roots with the C library, though every processor has an instruction for them.
    code = llvm.parse_assembly(compiled.inspect_llvm().replace("@sqrtf(", "@llvm.sqrt.f32("))
    for symbol in (*code.functions, *code.global_variables):
        if symbol.name == compiled.native_name:
            symbol.name = name
        elif not symbol.is_declaration and not symbol.name.startswith("llvm."):
            symbol.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = False
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(code, builder)
    for symbol in code.functions:
        if symbol.is_declaration and not symbol.name.startswith("llvm."):
            raise RuntimeError(f"{name} calls {symbol.name}, which an engine could not link")
    return code
