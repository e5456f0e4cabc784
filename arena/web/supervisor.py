"""This program settles one upload.

Its child, the judge, checks the bot within a deadline and a disk quota. The judge has a cache of its own, so
nothing of an upload outlasts its check unless it is accepted. The program exits with 0 once the upload is
settled. Otherwise the upload still waits, and stderr says why. The program gives up when its standard input
closes, which happens however the site ends.
"""

import os
import re
import resource
import select
import signal
import sys
import traceback
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from time import monotonic
from typing import NoReturn

import msgspec
import psutil

from arena.analysis.own_output import without_paths
from arena.bots import KEPT_IN, keep_snapshots
from arena.errors import ArenaError
from arena.files import cache_folder, write_whole
from arena.games import load_game
from arena.games.faults import RulesError, blaming_rules
from arena.model import Engine
from arena.model.tournament import MOST_ENGINES
from arena.process.child import HostFaultError
from arena.process.guard import PR_SET_CHILD_SUBREAPER, PR_SET_PDEATHSIG, STOP_SIGNALS, prctl
from arena.process.load import LoadMeter, spent_between
from arena.process.machine import usable_threads
from arena.store.inbox import DiskUse, Inbox
from arena.web.checker import RULES_FAILED, Order
from arena.web.disk import disk_used, empty, entries_of, keep, scratch_folder
from arena.web.verdict import Verdict, verdict_on

_SECONDS_BETWEEN_LOOKS = 0.1
_LONGEST_LOOK = 2.0
"""A gap of more seconds than this between two looks at the judge means that the machine was suspended."""
_MOST_STRETCH = 10
"""On a busy machine a check may last this many times its deadline, and is then begun again."""
_MOST_MEMORY_MB = 2048
"""The judge may use this many megabytes to unpack and read an upload. The bot itself has its own limit."""
_LEAST_FILE_LIMIT = 64 << 20
"""One file may exceed the quota by this many bytes.

The limit on a file's size also binds the sandbox's /tmp, where compilers need room whatever the quota.
"""
_SPARE_ENGINES = 50
"""This many places in a run are held back for versions that are accepted but not yet admitted."""
_SAME_AS_EARLIER = "It is the same as an earlier upload, so it keeps that one's games."
_UNCHECKABLE = "It could not be checked here. Try again, and tell the host if that goes on."


class _Stopwatch:
    """This measures how long the work of this process's descendants would have taken on an idle machine."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._meter = LoadMeter(os.getpid())
        self._started = self._read_at = monotonic()

    @property
    def wall_seconds(self) -> float:
        return self._read_at - self._started

    def read(self) -> None:
        before = self._meter.latest
        spent = spent_between(before, self._meter.sample()).values()
        interval, self._read_at = min(monotonic() - self._read_at, _LONGEST_LOOK), monotonic()
        running = [usage.running for usage in spent]
        # Its own threads may be what it queues behind, so the work that it got done is a floor.
        worked = max(*running, sum(running) / len(usable_threads()), 0.0)
        queued = max((usage.queued for usage in spent), default=0.0)
        self.seconds += max(worked, interval - queued)


class _Check:
    """This is the supervisor's side of checking one upload."""

    def __init__(self, order: Order, scratch: Path) -> None:
        self._order, self._scratch, self._inbox = order, scratch, Inbox(Path(order.folder))
        self._person = order.submission.person
        self._answer = scratch / "verdict.json"
        self._its_cache = scratch

    def settle(self) -> None:
        """Judge the upload, and record in the inbox whether it is accepted.

        Raises `ArenaError` if the upload could not be judged, through no fault of its own.
        """
        submission = self._order.submission
        if (content := self._inbox.content(submission.id)) is None:
            return
        # These very bytes, sent again, need no check and no more disk.
        as_sent = f"upload {sha256(content).hexdigest()} {submission.file}"
        if earlier := self._inbox.built_from(self._person, as_sent):
            keep_snapshots([earlier], Path(self._order.folder))
            self._inbox.settle(submission, earlier, _SAME_AS_EARLIER)
            return
        (upload := self._scratch / "upload" / submission.file).parent.mkdir()
        upload.write_bytes(content)
        size = len(content)
        del content
        verdict = self._supervise(upload, self._inbox.disk_use(self._person))
        if submission not in self._inbox.waiting():  # The host has withdrawn it.
            return
        use = self._inbox.disk_use(self._person)
        engine, reason = self._outcome(verdict, use._replace(waiting=use.waiting - size))
        empty(self._scratch)  # Whoever sees the verdict finds the disk free again.
        if engine:
            self._inbox.note_build(submission, as_sent)
        self._inbox.settle(submission, engine, reason)

    def _outcome(self, verdict: Verdict, use: DiskUse) -> tuple[Engine | None, str]:
        """Return the engine, or None if the upload is refused, and what to tell its owner.

        An accepted engine's files are kept in the run's folder and charged to its owner's quota.
        """
        folder = Path(self._order.folder)
        if verdict.has_no_room:
            return None, use.refusal()
        if verdict.engine is None:
            # The entrant knows a file by its name in the upload, and not by where the check put it.
            place = rf"{re.escape(str(self._scratch))}/(?:[\w-]+/{KEPT_IN}/[0-9a-f]+/)?"
            return None, without_paths(re.sub(place, "", verdict.reason))
        # Two builds of the same sources can differ in the paths and times that they hold.
        if earlier := self._inbox.built_from(self._person, verdict.build):
            keep_snapshots([earlier], folder)
            return earlier, _SAME_AS_EARLIER
        sizes = entries_of(verdict.engine, self._its_cache)
        if sum(sizes[entry] for entry in sizes.keys() - self._inbox.kept_entries(self._person)) > use.room:
            return None, use.refusal()
        if not verdict.is_known and len(self._order.run.engines) >= MOST_ENGINES - _SPARE_ENGINES:
            return None, "The contest has as many versions as it can rate. Tell the host."
        engine = keep(verdict.engine, self._its_cache, folder)
        self._inbox.charge(self._person, sizes)
        if verdict.build:
            self._inbox.note_build(self._order.submission, verdict.build)
        return engine, _SAME_AS_EARLIER if verdict.is_known else ""

    def _supervise(self, upload: Path, use: DiskUse) -> Verdict:
        """Fork the judge, hold it to its limits, and return the verdict."""
        supervisor, stopwatch = os.getpid(), _Stopwatch()
        if (judge := os.fork()) == 0:
            self._judge(upload, use.room, supervisor)
        try:
            verdict = self._watch(judge, stopwatch)
        finally:
            status = _end_all(judge)
        if verdict:
            return verdict
        if -status in (signal.SIGKILL, *STOP_SIGNALS):
            raise ArenaError("its check was interrupted.")
        if status in (1, RULES_FAILED):  # The judge has said why.
            sys.exit(status)
        if status:
            return Verdict(reason=_UNCHECKABLE)
        cache, verdict = msgspec.json.decode(self._answer.read_bytes(), type=tuple[str, Verdict])
        self._its_cache = Path(cache)
        if verdict.may_be_a_timeout and stopwatch.seconds < 0.75 * self._order.run.conditions.startup:
            raise ArenaError("this machine was too busy to start it.")
        return verdict

    def _watch(self, judge: int, stopwatch: _Stopwatch) -> Verdict | None:
        """Wait for the judge to end and return None, or return a refusal as soon as it exceeds a limit."""
        deadline, pause = self._order.seconds, _SECONDS_BETWEEN_LOOKS
        while not os.waitid(os.P_PID, judge, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            if select.select([sys.stdin], [], [], pause)[0]:
                raise ArenaError("the site has stopped.")
            looked, room = monotonic(), self._inbox.disk_use(self._person).room
            if disk_used(self._scratch, room) > room:
                return Verdict(has_no_room=True)
            if psutil.Process(judge).memory_info().rss > _MOST_MEMORY_MB << 20:
                return Verdict(
                    reason=f"It takes more than {_MOST_MEMORY_MB:,} MB of memory to unpack and read."
                )
            stopwatch.read()
            if stopwatch.seconds > deadline:
                return Verdict(
                    reason=f"Its check took more than the limit of {deadline:g} s, which covers unpacking, "
                    "building, starting and a few games. Make it build, start and move sooner."
                )
            if stopwatch.wall_seconds > _MOST_STRETCH * deadline:
                raise ArenaError("this machine was too busy to judge it.")
            pause = min(max(monotonic() - looked, _SECONDS_BETWEEN_LOOKS), _LONGEST_LOOK / 4)
        return None

    def _judge(self, upload: Path, room: int, supervisor: int) -> NoReturn:
        """Judge the upload in the forked child, and write the verdict to a file.

        `room` is how many bytes of the person's disk quota are free, which limits what may be unpacked and
        the size of any one file. `supervisor` is the process id of the parent that forked this child; if that
        parent has died already, the child exits with 1 at once.

        Otherwise it exits with 0 after a verdict, with 1 if the machine was at fault, with 2 after a bug in
        the arena, and with `RULES_FAILED` if the host's own game was at fault.
        """
        status, run = 2, self._order.run
        try:
            os.setpgid(0, 0)
            prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
            if os.getppid() != supervisor:
                os._exit(1)
            for number in STOP_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            earlier = [each for each in run.engines if each.person == self._person]
            earlier += self._inbox.engines_of(self._person)
            load_game(run.conditions.game)  # A host's own game is found in the cache that is about to go.
            os.environ.update(XDG_CACHE_HOME=str(self._scratch), TMPDIR=str(self._scratch))
            # One file can grow by any amount between two looks.
            with suppress(ValueError):  # There is a lower limit already.
                resource.setrlimit(resource.RLIMIT_FSIZE, (room + _LEAST_FILE_LIMIT,) * 2)
            # A snapshot is made of what is unpacked, so each byte needs room twice.
            with blaming_rules():
                verdict = verdict_on(upload, self._person, run, earlier, room // 2, self._order.startup)
            verdict = msgspec.structs.replace(
                verdict, reason=verdict.reason.encode(errors="replace").decode()
            )
            write_whole(self._answer, msgspec.json.encode((str(cache_folder("")), verdict)))
            status = 0
        except (ArenaError, HostFaultError) as error:
            print(error, file=sys.stderr, flush=True)
            status = RULES_FAILED if isinstance(error, RulesError) else 1
        except Exception:
            traceback.print_exc(limit=-20)
        finally:
            os._exit(status)


def _end_all(judge: int) -> int:
    """Kill the judge and its group, wait until its guards have ended the bots, and return its exit status."""
    # It has not been collected, so no other process or group can have its id.
    for target in (-judge, judge):
        with suppress(ProcessLookupError):
            os.kill(target, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(judge, 0)[1])
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return status


def main(order_descriptor: int) -> None:
    """Settle the upload that the `Order` in this open file names, or exit with a message if that fails."""
    with open(order_descriptor, "rb") as file:
        order = msgspec.json.decode(file.read(), type=Order)
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: sys.exit("its check was interrupted."))
    try:
        with scratch_folder(Path(order.scratch)) as scratch:
            _Check(order, scratch).settle()
    except (ArenaError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(int(sys.argv[1]))
