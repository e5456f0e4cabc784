"""This module turns a notebook's cells into a bot's files, and says where that may not be what was meant."""

import ast
import os
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from arena.bots.base.sources import language_of
from arena.bots.find.agents import FINAL_NAMES, agents_among, gives_an_answer, mentioned_in, reached
from arena.bots.find.cells import Cell
from arena.bots.find.dataflow import Definition, Flow, Import, name_called
from arena.bots.find.exports import Written, written_files
from arena.bots.find.trials import Trials
from arena.protocols.kaggle import last_agent_among, overlooked_agent_among
from arena.text import listed, printable

MAIN = "main.py"
_SUBMISSIONS = (MAIN, "submission.py")
_DEFINES = re.compile(r"^[ \t]*+(?:(?:async |cp?)?def|class) +\w|\blambda\b", re.MULTILINE)
_DEFINES_AGENT = re.compile(r"\bdef +(?:\w*agent|\w+\(obs)|\bgetsource\b")
_SETS = re.compile(r"^[ \t]*+(\w+) *(?:[-+*/|]?=|[.\[])", re.MULTILINE)
_SETS_UP_PYTHON = re.compile(r"sys\.(?:path\b|setrecursionlimit\()|os\.environ\b")


class Reading(NamedTuple):
    """A reading records what was decided about a notebook. Cells are numbered from 1, counting text cells."""

    agent: str
    """The name of the function that plays, or empty if none was picked from the cells."""
    doubts: list[str]
    """Why the result may not be the bot that was meant, in sentences that follow the notebook's name."""
    left_out: list[int]
    """The numbers of the cells with code that does not play."""


def cells_named(numbers: Sequence[int]) -> str:
    """Name some cells for a message, as in `cell 2` or `cells 2 and 5`."""
    return f"{'cells' if len(numbers) > 1 else 'cell'} {listed([str(number) for number in numbers])}"


def bot_in_cells(cells: Sequence[Cell]) -> tuple[dict[str, str], Reading]:
    """Return the text of each file of a notebook's bot, by name, and what was decided.

    A program that the notebook writes out is the bot. Without one, the bot is made from its definitions.
    """
    notebook = _Notebook(cells)
    written = written_files(cells, notebook.flow)
    files = {name: file.text for name, file in written.items() if file.text is not None}
    programs = {
        name: written[name]
        for name in files
        if language_of(name) and not notebook.is_helper(name, files[name])
    }
    programs = {
        name: file
        for name, file in programs.items()
        if file.statement is None or name in _SUBMISSIONS or agents_among(_parse(files[name]))
    }
    # A submission outranks other files of exported functions, and of several the last is the one meant.
    last = max(programs, key=lambda name: (name in _SUBMISSIONS, programs[name].cell), default="")
    drafts = {
        name
        for name in programs
        if name != last and programs[name].statement and _stem(name) not in _imports(_parse(files[last]))
    }
    files = {name: text for name, text in files.items() if name not in drafts}
    if last and not programs[last].exported:
        reading = notebook.reading_of_written({name: programs[name] for name in programs.keys() - drafts})
    else:
        files = {name: text for name, text in files.items() if name not in programs}
        files[MAIN], reading = notebook.exported_bot(programs[last]) if last else notebook.defined_bot()
    for name, file in written.items():
        if file.text is None and (not last or name in _SUBMISSIONS or file.cell > programs[last].cell):
            reading.doubts.append(
                f"plays without the {printable(name, 80)} that cell {file.cell} writes, as only running the "
                "notebook would tell what it holds. Enter that file instead."
            )
    return files, reading


class _Notebook:
    """This analyses the code in a notebook's cells."""

    def __init__(self, cells: Sequence[Cell], agent: str = "") -> None:
        self._cells = cells
        self._cell_of = {each: cell.number for cell in cells for each in cell.statements}
        self._broken = {cell.number: cell.source for cell in cells if cell.is_broken}
        self.flow = flow = Flow(list(self._cell_of))
        self._served = [each for each in self._cell_of if _serves(each)]
        self._agent = agent or ("" if self._served else self._likely_agent())
        self._is_known = bool(agent or self._served or last_agent_among(self._cell_of))
        is_likely = self._is_known or self._agent in {each.name for each in agents_among(self._cell_of)}
        self._roots = {name for each in self._served for name in flow.reads[each]}
        """The names that the bot starts from, or none if any function may be the bot."""
        self._roots |= {self._agent} if self._agent and is_likely else set()
        self._in_play = self._roots | reached(self._roots, flow.uses)
        # An agent that is tried out fills its caches, which it does as well in play.
        flow.trace(ignoring=self._roots & flow.definitions.keys())

    def _likely_agent(self) -> str:
        if agent := last_agent_among(self._cell_of):
            return agent
        if not agents_among(self._cell_of):
            return ""
        definitions = [each for each in self._cell_of if isinstance(each, Definition)]
        functions = dict.fromkeys(each.name for each in definitions if isinstance(each, ast.FunctionDef))
        return overlooked_agent_among(definitions) or list(functions)[-1]

    def is_helper(self, name: str, text: str) -> bool:
        """Return whether a written file is only a module for a bot that the cells define."""
        is_imported = _stem(name) in _imports(self._cell_of)
        return (
            bool(self._roots) and is_imported and name not in _SUBMISSIONS and not agents_among(_parse(text))
        )

    def exported_bot(self, file: Written) -> tuple[str, Reading]:
        """Return the module in which plays the function that `inspect.getsource` wrote to this file.

        The module has what the function needs from other cells too, as they were when it was written.
        """
        agents = {each.name for each in agents_among(self._cell_of)}
        agent = ([name for name in file.exported if name in agents] or file.exported)[-1]
        notebook = _Notebook(self._cells, agent)
        assert file.statement
        earlier = set(self.flow.statements[: self.flow.place[file.statement]])
        if not notebook.flow.needed_by([agent], ()) <= earlier:
            cells = [
                cell._replace(statements=[each for each in cell.statements if each in earlier])
                for cell in self._cells
            ]
            notebook = _Notebook(cells, agent)
        text, reading = notebook.defined_bot(is_exported=True)
        final = self.flow.definitions
        rivals = [name for name in FINAL_NAMES if name in agents and name not in notebook._in_play]
        if agent in FINAL_NAMES:
            rivals = [name for name in rivals if final[name] not in earlier]
        if ast.dump(final[agent]) != ast.dump(notebook.flow.definitions.get(agent, final[agent])):
            rivals.append(f"the {agent} of cell {self._cell_of[final[agent]]}")
        if rivals:
            reading.doubts.append(
                f"plays its function {printable(agent, 80)}, which cell {file.cell} writes out, but "
                f"{listed(rivals)} could be the agent. Remove the one that was not meant."
            )
        return text, reading

    def defined_bot(self, *, is_exported: bool = False) -> tuple[str, Reading]:
        """Return the notebook's definitions and what they need as one module, and what was decided."""
        flow, agent = self.flow, self._agent
        trials = Trials(flow, self._in_play)
        set_up = [each for each in self._cell_of if _SETS_UP_PYTHON.match(ast.unparse(each))]
        vital = flow.needed_by(self._roots.union(*(flow.reads[each] for each in set_up)), trials.barred)
        # Any other function may be asked to play instead, so what it needs is there too.
        barred = trials.barred | (trials.experiments - vital)
        names = {*flow.definitions, *(self._roots or self._configured())}
        wanted = flow.needed_by(names, barred, with_overwritten=True)
        kept = ((vital | wanted | set(set_up)) - barred) | set(self._served)
        kept |= {each for each in self._cell_of if isinstance(each, Definition | Import)}
        text = (
            "\n\n".join(self._as_played(each, each in vital) for each in self._cell_of if each in kept) + "\n"
        )
        if agent in self._roots and (self._is_known or self._is_hidden(kept)):
            text += f"\n\nlast_agent_of_the_notebook = {agent}\n"

        used = self._roots.union(*(flow.reads[each] for each in (vital if self._roots else wanted) & kept))
        doubts = _for_broken(
            number
            for number, cell in self._broken.items()
            if _DEFINES.search(cell) or used.intersection(_SETS.findall(cell))
        )
        if agent and not is_exported and (rivals := self._rivals(used, kept)):
            doubts.append(
                f"plays its function {printable(agent, 80)}, but {listed(rivals)} could be the agent. "
                "Remove the others, or put the right one last and call it my_agent."
            )
        missed = (vital if self._roots else wanted & trials.training) - kept
        # A library's settings are not the bot's own state.
        if changing := {self._cell_of[each] for each in missed if flow.changes(each) & used - flow.libraries}:
            doubts.append(
                f"plays without code in {cells_named(sorted(changing))} that may change the bot. "
                "Put the whole bot in a .py file."
            )
        return text, Reading(agent, doubts, self._left_out(kept))

    def _configured(self) -> set[str]:
        """Return the variables whose attributes the cells set, since one may be the bot as it was meant."""
        targets = [
            target for each in self._cell_of if isinstance(each, ast.Assign) for target in each.targets
        ]
        return {getattr(each.value, "id", "") for each in targets if isinstance(each, ast.Attribute)}

    def _is_hidden(self, kept: set[ast.stmt]) -> bool:
        """Return whether a kept statement after the agent could make something else the last callable."""
        later = self.flow.statements[self.flow.place[self.flow.definitions[self._agent]] + 1 :]
        return any(each in kept and not isinstance(each, Definition) for each in later)

    def _as_played(self, statement: ast.stmt, is_vital: bool) -> str:
        """Return a statement's source, which is allowed to fail if the bot may not need it."""
        text = ast.unparse(statement)
        if isinstance(statement, Import):
            guard = "try:\n    {}\nexcept ImportError as error:\n    print(error)"
            return text if "__future__" in text else guard.format(text)
        if is_vital or statement in self._served or not self._may_fail(statement):
            return text
        # What it would have set is removed, so that no bot plays in silence with half of its state.
        names = sorted(self.flow.changes(statement) - self.flow.libraries)
        lines = ["try: pass", "except Exception as error:", "    print(error)"]
        [guarded] = ast.parse(
            "\n".join([*lines, *(f"    globals().pop({name!r}, None)" for name in names)])
        ).body
        vars(guarded)["body"] = [statement]
        return ast.unparse(guarded)

    def _may_fail(self, statement: ast.stmt) -> bool:
        if not isinstance(statement, Definition):
            return bool(self.flow.reads[statement])
        # Where no function is known to be the bot, each stays at the top level, to be found there.
        if isinstance(statement, ast.ClassDef):
            return self._is_known and bool(statement.bases or statement.decorator_list)
        header = [*statement.decorator_list, statement.args, *filter(None, [statement.returns])]
        return self._is_known and any(mentioned_in(each) & self.flow.libraries for each in header)

    def _left_out(self, kept: set[ast.stmt]) -> list[int]:
        cells = {cell for each, cell in self._cell_of.items() if each not in kept}
        return sorted(cells | self._broken.keys())

    def _rivals(self, used: set[str], kept: set[ast.stmt]) -> list[str]:
        """List the functions that could as well be the agent, unless the notebook shows which it means."""
        agent, functions = self._agent, {each.name: each for each in agents_among(self._cell_of)}
        # One that returns nothing is hardly the agent, even if it calls the others.
        answers = agent in functions and gives_an_answer(functions[agent])
        rivals = [name for name in functions if name != agent and not (answers and name in used)]
        if shown := [name for name in self._given_to_getsource(self._cell_of) if name in (agent, *rivals)]:
            return [] if shown[-1] == agent else rivals
        if agent in FINAL_NAMES and agent in functions:
            later = list(functions)[list(functions).index(agent) :]
            rivals = [name for name in rivals if name in later]
        for each in self._cell_of:
            match each:
                case ast.Assign(targets=[ast.Name(id=name)], value=value) if name in FINAL_NAMES:
                    if isinstance(value, ast.Name) and value.id == agent:
                        rivals = []
                    elif (name not in used or each not in kept) and (
                        isinstance(value, ast.Lambda) or self.flow.reads[each] & self.flow.uses.keys()
                    ):
                        rivals.append(f"the {name} of cell {self._cell_of[each]}")
        return rivals

    def _given_to_getsource(self, statements: Iterable[ast.stmt]) -> list[str]:
        """List in order the functions whose source the statements read, as to write a submission."""
        definitions = self.flow.definitions
        writers = {name for name, each in definitions.items() if "getsource" in mentioned_in(each)}
        return [
            node.id
            for each in statements
            if not isinstance(each, Definition) and mentioned_in(each) & {"getsource", *writers}
            for node in ast.walk(each)
            if isinstance(node, ast.Name) and node.id in definitions and node.id not in writers
        ]

    def reading_of_written(self, programs: Mapping[str, Written]) -> Reading:
        """Judge a notebook that writes out its bot. Only cells after the last that writes can cast doubt."""
        last_write = max(file.cell for file in programs.values())
        scripts = [
            file.text or "" for name, file in sorted(programs.items()) if language_of(name) == "python"
        ]
        written = [each for text in scripts for each in _parse(text)]
        later = [each for each, cell in self._cell_of.items() if cell > last_write]
        known = {ast.dump(each) for each in written if isinstance(each, Definition)}
        is_final = any(each.name in FINAL_NAMES for each in agents_among(written))
        names = [each.name for each in agents_among(later) if each.name in FINAL_NAMES or not is_final]
        rivals = [
            name
            for name in dict.fromkeys(names + self._given_to_getsource(later))
            if ast.dump(self.flow.definitions[name]) not in known
        ]
        doubts = _for_broken(
            number
            for number, cell in self._broken.items()
            if number > last_write and _DEFINES_AGENT.search(cell)
        )
        if rivals:
            own = [each.name for each in agents_among(written)]
            which = f" ({listed(own)})" if own else ""
            doubts.append(
                f"plays what it writes up to cell {last_write}{which}, but "
                f"{listed(rivals)} of another cell could be the agent. Remove the one that was not meant."
            )
        return Reading("", doubts, self._left_out(set()))


def _for_broken(numbers: Iterable[int]) -> list[str]:
    if not (cells := list(numbers)):
        return []
    return [f"has a syntax error in {cells_named(cells)}, which may hold part of the bot. Mend or remove it."]


def _parse(text: str) -> list[ast.stmt]:
    with (
        suppress(SyntaxError, ValueError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        return ast.parse(text).body
    return []


def _stem(name: str) -> str:
    return os.path.splitext(name)[0].partition("/")[0]


def _imports(statements: Iterable[ast.stmt]) -> set[str]:
    nodes = [node for each in statements for node in ast.walk(each)]
    names = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [each.name for node in nodes if isinstance(node, ast.Import) for each in node.names]
    return {name.partition(".")[0] for name in names}


def _serves(statement: ast.stmt) -> bool:
    call = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(call, ast.Call) and name_called(call) == "serve"
