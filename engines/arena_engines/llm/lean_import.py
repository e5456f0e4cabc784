"""This module keeps the client from importing the hundreds of types that only its other APIs use.

They take a quarter of an engine's memory and much of its start, and a run may have a process for each seat.
"""

import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any

_PACKAGES = ("openai.types", "openai.types.chat", "openai.types.responses")


def put_off_types() -> None:
    """Make each package of types run its `__init__` only once a name is asked of it. Call this first."""
    specs = {"openai": None if "openai" in sys.modules else find_spec("openai")}
    for name in _PACKAGES:
        parent = specs[name.rpartition(".")[0]]
        specs[name] = spec = parent and PathFinder.find_spec(name, parent.submodule_search_locations)
        if spec:
            _put_off(spec)


def _put_off(spec: ModuleSpec) -> None:
    module = sys.modules[spec.name] = module_from_spec(spec)

    def load_for(name: str) -> Any:
        del vars(module)["__getattr__"]
        assert spec.loader
        spec.loader.exec_module(module)
        return getattr(module, name)

    vars(module)["__getattr__"] = load_for
