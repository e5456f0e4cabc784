"""The pages and charts of comparisons, tunings, tracks and sweeps."""

import io
import json
import random
from dataclasses import replace

import pytest
from matplotlib.image import imread
from msgspec import structs

from arena.analysis.anonymity import aliases_of, anonymise, public_names
from arena.analysis.scale import Rating
from arena.analysis.standings import compute_standings
from arena.competitions.track.progress import Point, progress
from arena.competitions.tuning.forfeits import ForfeitsByValue
from arena.model import Stage, Sweep
from arena.model.kinds import Adaptive, Comparison, Range, Track
from arena.model.roles import Checkpoint, Rung
from arena.report.charts import draw_charts
from arena.report.charts.questions import plot_chart
from arena.report.charts.ratings import ratings_chart
from arena.report.charts.style import BLUE, PAPER, chart_style, picture_of
from arena.report.contents import gather
from arena.report.page import LARGEST_PAGE, render_page
from arena.store.results import load_results
from stored_runs import by_strength, record, round_robin, stored, tournament
from support import arena


def contents_of(folder):
    results = load_results(folder)
    return gather(results, compute_standings(results, for_report=True))


def picture(plot):
    with chart_style(only_ascii=True):
        return picture_of(plot_chart(plot))


def test_a_comparison_has_one_gap(tmp_path):
    games = round_robin(2, 20, by_strength([200, 0]))
    contents = contents_of(stored(tmp_path, ["new", "old"], games, kind=Comparison()))
    new, old = contents.standings.pools[0].players
    verdict = contents.finding.fields
    assert old.elo == 0
    assert [new.elo, new.low, new.high] == pytest.approx(
        [verdict[key] for key in ("elo", "low", "high")], abs=0.01
    )
    asked = compute_standings(contents.results, anchors={"new": 50}, for_report=True)
    assert asked.pools[0].anchors == {"new": 50}


FITS = "each => { const box = document.querySelector(each); return box.scrollWidth <= box.clientWidth; }"
IDLE = """from arena.sdk import Spin, serve
def choose(state, turn):
    assert turn.options["Fragile"] < 2
    return turn.rng.choice(state.legal_moves())
serve(choose, options={"Fragile": Spin(1, 1, 2)})
"""


def test_a_tuning_that_changes_nothing_says_so_and_names_the_option_that_crashes(tmp_path, visit):
    (tmp_path / "bot.py").write_text(IDLE)
    done = arena(
        "tune",
        "bot.py",
        "--games",
        30,
        "--seed",
        1,
        "--elo1",
        200,
        "--json",
        "--out",
        "run",
        cwd=tmp_path,
        status=3,
    )
    answer = json.loads(done.stdout)
    assert (answer["verdict"], answer["options"]) == ("not stronger", {"Fragile": 1})
    page = visit(tmp_path / "run/report.html")
    assert page.inner_text("h1") == "Tuning changed nothing."
    assert "forfeits at 2 and above" in page.inner_text("#answer")
    assert page.inner_text("#top pre:has(+ [data-copy])") == answer["engine"]
    assert [word for word in ("trial", "pool", "Undecided") if word in page.inner_text("body")] == []
    assert "Tuned value: 1" in page.text_content("#chart-option-1 svg")
    page.set_viewport_size({"width": 375, "height": 800})
    assert page.evaluate(FITS, "#answer .scroll")


@pytest.mark.parametrize(
    ("fails", "effect"),
    [
        (lambda value, rng: value <= 2, "forfeits at 2 and below"),
        (lambda value, rng: value == 5, "forfeits at 5"),
        (lambda value, rng: rng.random() < value**2 / 200, "more forfeits at higher values"),
        (lambda value, rng: rng.random() < 0.1, ""),
    ],
)
def test_forfeits_are_laid_only_on_the_option_that_causes_them(fails, effect):
    rng, forfeits = random.Random(1), ForfeitsByValue()
    for _ in range(300):
        options = [{name: str(rng.randrange(10)) for name in ("cause", "idle")} for _ in "ab"]
        pair = []
        for seated in (options, options[::-1]):
            culprit = next((seat for seat in (1, 2) if fails(int(seated[seat - 1]["cause"]), rng)), None)
            game = record(1, (0, 1), (1, 0), culprit=culprit)
            pair.append(structs.replace(game, job=structs.replace(game.job, options=tuple(seated))))
        forfeits.add(pair)
    assert [forfeits.effect_of(Range(name, 5, 0, 9, whole=True)) for name in ("cause", "idle")] == [
        effect,
        "",
    ]


def verdict_on(*elos, margin=60):
    points = [
        Point(f"n{at}", Rating(elo, elo - margin, elo + margin, 200), 100) for at, elo in enumerate(elos)
    ]
    return progress(points)[0]


@pytest.mark.parametrize(
    ("elos", "verdict"),
    [
        ((0, 90), "n1 is stronger than n0."),  # Their own intervals overlap.
        ((0, 80), "n1 is not clearly stronger than n0."),
        ((0, 200, 400), "n2 is stronger than every earlier checkpoint."),
        ((0, 200, 400, 410, 420), "n4 is stronger than n1, but not clearly stronger than n3."),
        ((0, 400, 200), "n2 is weaker than the earlier n1."),
        ((*[0] * 9, 90, 0), "n10 is not clearly stronger than any earlier checkpoint."),
    ],
)
def test_a_track_claims_only_what_the_gaps_show(elos, verdict):
    assert verdict_on(*elos) == verdict


def test_a_flat_curve_is_seldom_said_to_move():
    rng = random.Random(1)
    verdicts = [verdict_on(*(rng.gauss(0, 30) for _ in range(20))) for _ in range(400)]
    assert sum("is not clearly" not in verdict for verdict in verdicts) <= 0.05 * len(verdicts)


def test_a_rough_checkpoint_is_not_compared():
    rough, firm = Point("a", Rating(900, None, None, 2), 1), Point("b", Rating(0, -50, 50, 200), 100)
    assert all("do not show" in progress(points)[0] for points in ([rough, firm], [firm, rough]))


def test_a_track_page_opens_with_its_verdict_and_curve(tmp_path, visit):
    roles = [Rung(500), Rung(2000), Checkpoint(20), Checkpoint(10)]
    engines = tournament(["rung", "unplayed", "late", "early"]).engines
    engines = tuple(structs.replace(each, role=role) for each, role in zip(engines, roles, strict=True))
    games = round_robin(4, 60, by_strength([500, 0, 700, 300]))
    games = [game for game in games if set(game.job.players) in ({0, 2}, {0, 3})]
    contents = contents_of(stored(tmp_path / "run", [], games, engines=engines, kind=Track()))
    (tmp_path / "page.html").write_text(render_page(contents, [picture(contents.finding.plots[0])]), "utf-8")
    page = visit(tmp_path / "page.html")
    assert page.inner_text("h1") == "late is stronger than early."
    assert page.locator("#chart-track").bounding_box()["y"] < 600
    assert "unplayed" not in page.inner_text("body")


@pytest.fixture
def sweep(tmp_path):
    kind = Sweep(name="secret", key="nodes", values=("1", "2", "4"))
    games = round_robin(3, 30, by_strength([200, 100, 0]))
    return contents_of(stored(tmp_path, [f"secret-nodes{value}" for value in kind.values], games, kind=kind))


def test_a_sweep_chart_stands_alone(sweep):
    [plot] = sweep.finding.plots
    with chart_style(only_ascii=True):
        chart = plot_chart(plot)
        png = picture_of(chart).files["png"]
        chart.figure.draw_without_rendering()
        legend = chart.axes.get_legend()
        assert legend.get_window_extent().y0 > chart.axes.get_window_extent().y1
    assert legend.get_texts()[0].get_text().partition("(")[2] in sweep.finding.headline
    assert "95% interval" in legend.get_texts()[0].get_text()
    assert chart.axes.get_ylabel() == "Elo (0 is the mean of the dots)"
    assert sum(plot.series[0].y) == pytest.approx(0, abs=0.01)
    assert imread(io.BytesIO(png)).shape[1] == pytest.approx(300 * chart.figure.get_figwidth(), abs=1)


def test_a_curve_fills_its_card_and_a_phone_cuts_no_name_or_figure(sweep, tmp_path, visit):
    marks = [
        ["Name", "Status", "Mark", "Passed", "random", "greedy", "mcts-300", "Close"],
        ["Jane Doe", "marked", "6 of 10", "1", "81.2%", "4.2%", "100.0%", "random"],
    ]
    contents = replace(sweep, finding=replace(sweep.finding, table=marks))
    (tmp_path / "page.html").write_text(render_page(contents, draw_charts(contents)), "utf-8")
    page = visit(tmp_path / "page.html")
    for width in (1920, 375):
        page.set_viewport_size({"width": width, "height": 900})
        card, curve = (page.locator(f"#chart-sweep{part}").bounding_box() for part in ("", " svg:visible"))
        assert curve["width"] > 0.9 * card["width"]
        assert curve["height"] < 450
    for part in ("#answer .scroll", ".crosstable thead span", ".crosstable tbody span"):
        assert page.evaluate(FITS, part)


def test_only_an_anchor_is_a_solid_dot_without_a_bar(sweep):
    pool = sweep.standings.pools[0]
    wide, firm, anchor = pool.players
    players = (replace(wide, low=-9000, high=9000), firm, replace(anchor, low=None, high=None))
    with chart_style(only_ascii=True):
        chart = ratings_chart(replace(pool, players=players, anchors={anchor.name: anchor.elo}))
    assert {line.get_mfc(): list(line.get_ydata()) for line in chart.axes.lines} == {PAPER: [0], BLUE: [1, 2]}
    assert "open dot" in chart.caption


@pytest.mark.parametrize(
    ("settings", "played"),
    [
        ({"kind": Adaptive()}, "6 of 12"),  # Stopped between two stages.
        ({"retired": (2,), "stages": (Stage(first_round=1, last_round=2, engines=3),)}, "6 of 8"),
    ],
)
def test_a_run_is_unfinished_whatever_its_stages_list(tmp_path, settings, played):
    settings = {"games": 4, "stages": (Stage(first_round=1, last_round=1, engines=3),)} | settings
    folder = stored(tmp_path, "abc", round_robin(3, 1, by_strength([0, 0, 0])), **settings)
    assert f"not finished: {played} games" in contents_of(folder).unfinished


def test_the_command_and_a_published_page_say_that_a_comparison_is_unfinished(tmp_path):
    played = round_robin(2, 2, by_strength([0, 0]))
    folder = stored(tmp_path / "run", ["new", "old"], played, kind=Comparison(), games=100)
    assert "not finished" in arena("report", folder, "--anonymise", "--out", tmp_path / "out").stderr
    assert "not finished" in (tmp_path / "out/report.html").read_text("utf-8")


def test_many_charts_leave_room_for_the_games(sweep):
    one = picture(sweep.finding.plots[0])
    page = render_page(sweep, [replace(one, name=f"option-{number}") for number in range(40)])
    assert len(page.encode()) < LARGEST_PAGE
    assert "All 180 games are here" in page
    assert page.count('.svg" href') == 40 > page.count('.png" href') > 8


def test_a_published_sweep_is_named_only_if_its_engines_are(sweep):
    given = sweep.results, sweep.standings
    public, anonymous = (
        gather(*anonymise(*given, names), anonymous=True).finding
        for names in (public_names(*given), aliases_of(*given, {}))
    )
    assert public == sweep.finding
    assert anonymous.headline == sweep.finding.headline.replace(" to secret", "")
    assert anonymous.plots[0].title == "Rating against nodes"
