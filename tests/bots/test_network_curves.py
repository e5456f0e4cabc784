"""The checkpoints of one network share a layout."""

from collections import Counter

import pytest
from msgspec import structs

from arena.bots import ready
from arena.competitions.track.checkpoints import checkpoint_entries
from arena.errors import InputError
from entering import settings_of
from networks import fond_of, tactician, three_planes, upside_down


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tracked(models, earlier=()):
    """Return the engines that `arena track` makes of these models, after the `earlier` checkpoints."""
    settings = settings_of(models, None, game="connect4")
    entries = checkpoint_entries(settings, 2, earlier, Counter())
    engines = ready(structs.replace(settings, engines=entries), earlier).engines
    return [structs.replace(engine, id=engine.role.step) for engine in engines]


def test_weak_checkpoints_take_the_layout_of_a_strong_one():
    both = [fond_of("net1.onnx", (3, 6, 7), 3), tactician("net2.onnx", three_planes)]
    first = tracked(both)
    later = tracked([*both, fond_of("net3.onnx", (3, 6, 7), 2)], first)
    assert later[:2] == first
    assert [engine.options for engine in later] == [{"planes": "mine+empty+theirs"}] * 3


def test_a_curve_never_changes_its_layout():
    first = tracked([fond_of("net1.onnx", (2, 6, 7), 3)])
    with pytest.raises(InputError, match=r"new folder with :planes=mine\+theirs,rows=bottom"):
        tracked([tactician("net2.onnx", upside_down)], first)
