"""Choosing the folder for a report. A public report never goes in or over the private data that it omits."""

from collections.abc import Sequence
from pathlib import Path

from arena.errors import InputError
from arena.report.page import is_published
from arena.report.publish import PAGE
from arena.store.schema import DATABASE


def private_folder(sources: Sequence[Path], out: Path | None) -> Path:
    """Return the folder for a private report: `out`, or by default the run's own if there is just one.

    Raises `InputError` if the folder is a run's, and the report is not of that run alone.
    """
    out = out or _usual_folder(sources)
    own = out.resolve(), (out / DATABASE).resolve()
    if (out / DATABASE).exists() and any(source.resolve() not in own for source in sources):
        raise InputError(f"{out} holds a run, and takes only a report of that run alone. Give another --out.")
    return out


def _usual_folder(sources: Sequence[Path]) -> Path:
    first, *others = sources
    if others:
        return Path("results", "combined-report")
    if first.name == DATABASE:
        return first.parent
    return first if first.is_dir() else Path("results", f"{first.stem}-report")


def published_folder(sources: Sequence[Path], out: Path | None, suffix: str) -> Path:
    """Return the folder for a public report: `out`, or by default one whose name ends in `suffix`.

    Raises `InputError` if the folder lies in a run's, or already holds a private report.
    """
    if out is None:
        first = sources[0].resolve()
        first = first.parent if first.name == DATABASE else first
        name = "combined" if len(sources) > 1 else first.name if first.is_dir() else first.stem
        run = run_around(Path("results"))
        out = (run.parent if run else Path("results")) / f"{name}-{suffix}"
    if run := run_around(out):
        raise InputError(
            f"{run} holds a run, with all that a published report leaves out. Give an --out outside it."
        )
    if (out / PAGE).is_file() and not is_published((out / PAGE).read_bytes()):
        raise InputError(f"{out / PAGE} is a private report, and was left as it is. Give another --out.")
    return out


def run_around(path: Path) -> Path | None:
    """Return the outermost run folder that `path` is or lies in, following links, or None
    if there is none.
    """
    path = path.resolve()
    return next((each for each in [*reversed(path.parents), path] if (each / DATABASE).exists()), None)
