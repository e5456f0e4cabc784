"""This package turns what a user names into an engine that is ready to start.

Other packages import from this module alone. Each name is loaded when it is first used, so that a worker or
a command pays only for the part that it needs. To export a name, add it to both lists below.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.bots.adapt.adapting import make_glue
    from arena.bots.adapt.curve_search import as_on_the_curve
    from arena.bots.adapt.searching import USUAL_SEARCH_SECONDS
    from arena.bots.base.bot import Bot
    from arena.bots.base.bot_file import BOT_FILE
    from arena.bots.base.limits import limit_in_contest
    from arena.bots.base.network_limits import plays_policy_alone
    from arena.bots.base.problems import UnfitError, with_cause
    from arena.bots.base.runtimes import warm_up
    from arena.bots.base.signs import signs_in
    from arena.bots.base.sources import (
        files_in,
        is_named_in,
        is_program,
        is_source,
        language_of,
        sources_of,
        text_of,
        why_clutter,
    )
    from arena.bots.build.packages import PACKAGE_LIST
    from arena.bots.build.projects import cached_builds
    from arena.bots.build.requirements import lists_from
    from arena.bots.find.applying import require_applicable
    from arena.bots.find.choice import Choice
    from arena.bots.find.finding import find_bots
    from arena.bots.find.names import name_clash
    from arena.bots.find.notebooks import Reading, cells_named
    from arena.bots.find.programs import find_folder
    from arena.bots.find.several import MAIN_NAMES, bots_in, holds_several, is_folder_of_bots
    from arena.bots.find.unpacking import NoRoomError, bot_limits, limited_to, on_disk, reading_of, unpack_bot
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
    from arena.bots.readying import Entrants, is_entered_as, ready, ready_again, ready_here
    from arena.bots.starters import (
        EXAMPLE_GAMES,
        STARTERS,
        can_run,
        copy_adapter,
        copy_game,
        copy_starter,
        starter_source,
    )
    from arena.bots.trial.check import StepResult, checkups, steps_of
    from arena.bots.trial.detection import detection_report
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
        files_of_folder,
        keep_snapshots,
        packed,
        snapshot_folder,
        unpack,
        with_options_moved,
    )
    from arena.bots.versions.weights import weight_files

_NAMES = {
    "adapt.curve_search": "as_on_the_curve",
    "adapt.adapting": "make_glue",
    "adapt.searching": "USUAL_SEARCH_SECONDS",
    "base.bot": "Bot",
    "base.bot_file": "BOT_FILE",
    "base.limits": "limit_in_contest",
    "base.network_limits": "plays_policy_alone",
    "base.problems": "UnfitError with_cause",
    "base.runtimes": "warm_up",
    "base.signs": "signs_in",
    "base.sources": "files_in is_named_in is_program is_source language_of sources_of text_of why_clutter",
    "build.packages": "PACKAGE_LIST",
    "build.projects": "cached_builds",
    "build.requirements": "lists_from",
    "find.applying": "require_applicable",
    "find.choice": "Choice",
    "find.finding": "find_bots",
    "find.names": "name_clash",
    "find.notebooks": "Reading cells_named",
    "find.programs": "find_folder",
    "find.several": "MAIN_NAMES bots_in holds_several is_folder_of_bots",
    "find.unpacking": "NoRoomError bot_limits limited_to on_disk reading_of unpack_bot",
    "ladder": "RATINGS RUNGS as_rung held_on_the_ladder ladder_anchors require_ladder "
    "rung_entry rung_of rungs_for",
    "readying": "Entrants is_entered_as ready ready_again ready_here",
    "starters": "EXAMPLE_GAMES STARTERS can_run copy_adapter copy_game copy_starter starter_source",
    "trial.check": "StepResult checkups steps_of",
    "trial.detection": "detection_report",
    "trial.tunable": "ranges_of",
    "versions.arguments": "argument_of as_one_argument engine_argument entry_of words_to_paste",
    "versions.fingerprints": "changed_files changed_in_play has_new_play is_same_player replaced_data "
    "versioned with_written_files",
    "versions.secrets": "secrets_for",
    "versions.snapshots": "KEPT_IN as_snapshot files_of_folder keep_snapshots packed snapshot_folder unpack "
    "with_options_moved",
    "versions.weights": "weight_files",
}
_HOMES = {name: f"{__name__}.{module}" for module, names in _NAMES.items() for name in names.split()}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)
