"""This package turns what a user names into an engine that is ready. Other packages import it from here."""

from arena.bots.applying import require_applicable
from arena.bots.arguments import argument_of, as_one_argument, engine_argument, entry_of, words_to_paste
from arena.bots.check import StepResult, checkups, steps_of
from arena.bots.detection import detection_report
from arena.bots.finding import find_bots, holds_several
from arena.bots.ladder import (
    RATINGS,
    RUNGS,
    as_rung,
    held_on_the_ladder,
    ladder_anchors,
    require_ladder,
    rung_entry,
    rung_of,
    rungs_for,
)
from arena.bots.names import name_clash
from arena.bots.programs import Bot, UnfitError
from arena.bots.projects import cached_builds
from arena.bots.readying import Entrants, is_entered_as, limit_in_contest, ready, ready_again, ready_here
from arena.bots.runtimes import warm_up
from arena.bots.secrets import secrets_for
from arena.bots.snapshots import (
    KEPT_IN,
    as_snapshot,
    keep_snapshots,
    packed,
    snapshot_folder,
    unpack,
    with_options_moved,
)
from arena.bots.sources import files_in, language_of
from arena.bots.starters import STARTERS, copy_adapter, copy_starter
from arena.bots.trial import with_cause
from arena.bots.tunable import ranges_of
from arena.bots.unpacking import NoRoomError, limited_to, on_disk
from arena.bots.versions import (
    changed_files,
    changed_in_play,
    digest_of,
    has_new_play,
    is_same_player,
    replaced_data,
    versioned,
    with_written_files,
)

__all__ = [
    "KEPT_IN",
    "RATINGS",
    "RUNGS",
    "STARTERS",
    "Bot",
    "Entrants",
    "NoRoomError",
    "StepResult",
    "UnfitError",
    "argument_of",
    "as_one_argument",
    "as_rung",
    "as_snapshot",
    "cached_builds",
    "changed_files",
    "changed_in_play",
    "checkups",
    "copy_adapter",
    "copy_starter",
    "detection_report",
    "digest_of",
    "engine_argument",
    "entry_of",
    "files_in",
    "find_bots",
    "has_new_play",
    "held_on_the_ladder",
    "holds_several",
    "is_entered_as",
    "is_same_player",
    "keep_snapshots",
    "ladder_anchors",
    "language_of",
    "limit_in_contest",
    "limited_to",
    "name_clash",
    "on_disk",
    "packed",
    "ranges_of",
    "ready",
    "ready_again",
    "ready_here",
    "replaced_data",
    "require_applicable",
    "require_ladder",
    "rung_entry",
    "rung_of",
    "rungs_for",
    "secrets_for",
    "snapshot_folder",
    "steps_of",
    "unpack",
    "versioned",
    "warm_up",
    "with_cause",
    "with_options_moved",
    "with_written_files",
    "words_to_paste",
]
