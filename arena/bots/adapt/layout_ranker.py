"""This module asks a network to rank moves under any layout, in one process confined as its engine is."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from time import monotonic

from msgspec import DecodeError, Struct, json, structs

from arena.bots.base.problems import UnfitError, unfit, with_cause
from arena.errors import InputError
from arena.games import Game
from arena.model import PYTHON, Conditions, Engine, Evidence
from arena.model.problem import Advice, Problem
from arena.process.child import Child, HostFaultError, Listener
from arena.referee.engine import Failure, start_child
from arena.sdk.layouts import Board, Input, Layout
from arena.text import printable_lines

_LONGEST_SECONDS = 300
_DYING_SECONDS = 1.0


class UnrunnableError(InputError):
    """A model cannot be run at all, or not with the layout that was asked for."""


class Findings(Struct, frozen=True):
    """This holds what was learnt about a network's outputs. `arena.sdk.network.proof.examine` explains it."""

    refusal: str = ""
    sizes: dict[str, int] = {}
    proven: dict[str, str] = {}
    settled: dict[str, str] = {}
    ordered: float | None = None
    excess: float = 0


class _Reply(Struct):
    findings: Findings = Findings()
    refusal: str = ""
    shape: tuple[int | None, ...] = ()
    ranks: list[list[int]] = []
    names_action: bool = False
    fault: str = ""


class Examinee:
    """An examinee is a network, seen through a function that asks an `arena.sdk.network.ranker.Ranker`.

    Its methods raise `UnrunnableError` if the network refuses.
    """

    def __init__(self, ask: Callable[[Mapping[str, object]], bytes]) -> None:
        self._ask = ask
        self.names_action = False
        """Whether the model has been seen to answer with one action, and not with a value for each."""
        self.faults: dict[Layout, str] = {}
        """What is wrong with the policy's numbers under each layout that has been ranked, if anything."""

    def input_for(self, game: Game) -> Input:
        """Load the model, and return the input that one position must fit."""
        return Input(self._reply({}).shape, Board(*game.start().to_array().shape))

    def ranks(self, positions: str, layout: Layout) -> list[list[int]]:
        """Return the rank of each action, from 0 for the worst, in each line of moves of `positions`."""
        reply = self._reply({"positions": positions, "layout": layout})
        self.names_action = reply.names_action
        self.faults[layout] = self.faults.get(layout) or reply.fault
        return reply.ranks

    def findings(self, layout: Layout, given: Mapping[str, str]) -> Findings:
        """Return what positions of known value show of the model's outputs, if the `given` options hold."""
        return self._reply({"layout": layout, "given": given}).findings

    def _reply(self, request: Mapping[str, object]) -> _Reply:
        try:
            reply = json.decode(self._ask(request), type=_Reply)
        except DecodeError:
            raise unfit(
                "protocol", "writes to its standard output, which the arena needs for its answers."
            ) from None
        if reply.refusal:
            raise UnrunnableError(reply.refusal)
        return reply


@contextmanager
def examinee_of(engine: Engine, conditions: Conditions) -> Iterator[Examinee]:
    """Start a process for a network's engine, and end it after the block.

    The examinee raises `UnfitError` if the process fails or is too slow, and `HostFaultError` if that is the
    machine's fault.
    """
    command = (PYTHON, "-P", "-m", "arena.sdk.policy", engine.recipe.words[0], "--rank", conditions.game)
    try:
        child = start_child(structs.replace(engine, command=command), conditions)
    except Failure as failure:
        raise unfit("crash", f"{failure.detail}.") from None
    try:
        yield Examinee(partial(_exchange, child, monotonic() + _LONGEST_SECONDS, engine, conditions))
    finally:
        child.end()


def _exchange(
    child: Child, deadline: float, engine: Engine, conditions: Conditions, request: Mapping[str, object]
) -> bytes:
    # A request is far smaller than a pipe, which is empty since the last one has been answered.
    with suppress(BrokenPipeError):
        os.write(child.stdin, json.encode(request) + b"\n")
    listener = Listener(child)
    while not listener.closed and (left := deadline - monotonic()) > 0:
        if listener.listen(left) and listener.tail.endswith(b"\n"):
            return listener.head
    if not listener.closed and "given" in request:
        raise unfit("time", f"took more than {_LONGEST_SECONDS} s over the positions that show its value.")
    if not listener.closed:
        raise unfit(
            "time",
            f"took more than {_LONGEST_SECONDS} s over the positions that show its layout.",
            Advice("Name the layout with :planes=.", "Name its planes in an arena.toml."),
        )
    ending = child.end(_DYING_SECONDS)
    if ending.cause == "interrupted":
        raise HostFaultError("the process that guards it was ended from outside")
    if ending.cause == "memory":
        raise unfit("memory", f"used more than {conditions.memory} MB.")
    lines = printable_lines(engine.conceal(ending.stderr)).splitlines()[-8:]
    raise UnfitError(
        Problem("crash", with_cause(str(ending), lines), evidence=Evidence(stderr="\n".join(lines)))
    )
