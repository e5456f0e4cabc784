"""This package turns what a user names into an engine that is ready. Other packages import it from here."""

from arena.bots.build.projects import cached_builds
from arena.bots.build.runtimes import warm_up
from arena.bots.find.applying import require_applicable
from arena.bots.find.finding import find_bots, holds_several
from arena.bots.find.names import name_clash
from arena.bots.find.programs import Bot, UnfitError
from arena.bots.find.sources import files_in, language_of
from arena.bots.find.unpacking import NoRoomError, limited_to, on_disk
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
from arena.bots.readying import Entrants, is_entered_as, limit_in_contest, ready, ready_again, ready_here
from arena.bots.starters import STARTERS, copy_adapter, copy_starter
from arena.bots.trial.check import StepResult, checkups, steps_of
from arena.bots.trial.detection import detection_report
from arena.bots.trial.first_move import with_cause
from arena.bots.trial.tunable import ranges_of
from arena.bots.versions.arguments import (
    argument_of,
    as_one_argument,
    engine_argument,
    entry_of,
    words_to_paste,
)
from arena.bots.versions.fingerprints import (
    changed_files,
    changed_in_play,
    digest_of,
    has_new_play,
    is_same_player,
    replaced_data,
    versioned,
    with_written_files,
)
from arena.bots.versions.secrets import secrets_for
from arena.bots.versions.snapshots import (
    KEPT_IN,
    as_snapshot,
    keep_snapshots,
    packed,
    snapshot_folder,
    unpack,
    with_options_moved,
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
