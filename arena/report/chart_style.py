"""The one look of every chart, and saving a chart."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from arena.text import printable

# Blue against orange stays distinct under the common kinds of colour blindness.
BLUE = "#0072b2"
ORANGE = "#d55e00"
INK = "#222222"
GREY = "#666666"
FAINT = "#e4e4e4"
LOSS_TO_WIN = LinearSegmentedColormap.from_list("loss_to_win", [ORANGE, "#f7f4f0", BLUE])

FORMATS = ("png", "svg")
_LONGEST_NAME = 32
_WIDE_COVERAGE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
    "IPAGothic",
    "PingFang SC",
    "Arial Unicode MS",
    "Unifont",
)


@contextmanager
def chart_style() -> Iterator[None]:
    """Charts are drawn and saved inside this, whatever the user's own matplotlib settings are."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    style = {
        "font.family": [
            "DejaVu Sans",
            *(name for name in _WIDE_COVERAGE_FONTS if name in installed),
            "sans-serif",
        ],
        "font.size": 10,
        "text.parse_math": False,
        "text.color": INK,
        "axes.labelcolor": GREY,
        "axes.unicode_minus": False,
        "axes.axisbelow": True,
        "grid.color": FAINT,
        "xtick.major.size": 0,
        "ytick.major.size": 0,
        "savefig.dpi": 130,
        "svg.fonttype": "none",
        "svg.hashsalt": "arena",
    } | {f"axes.spines.{side}": False for side in ("left", "right", "top", "bottom")}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        # The SVG keeps such a name as text, for the viewer's fonts to draw.
        warnings.filterwarnings(
            "ignore", message="Glyph .* missing from|Matplotlib currently does not support"
        )
        yield


def new_chart(width: float, height: float, title: str, subtitle: str) -> tuple[Figure, Axes]:
    """The size, in inches, is the plot's own; the picture grows round it to hold the labels."""
    figure = Figure(figsize=(width, height))
    axes = figure.add_axes((0, 0, 1, 1))
    for text, rise, size, weight, colour in ((title, 26, 13, "bold", INK), (subtitle, 10, 9, "normal", GREY)):
        axes.annotate(
            text,
            (0, 1),
            (0, rise),
            xycoords="axes fraction",
            textcoords="offset points",
            size=size,
            weight=weight,
            color=colour,
        )
    return figure, axes


def label(name: str) -> str:
    """A name of bounded length. Its end is kept, since that is where versions of one bot differ."""
    name = printable(name)
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 11]}…{name[-10:]}"


def rendered(figure: Figure, file_format: str) -> bytes:
    picture = io.BytesIO()
    bounds = figure.get_tightbbox().padded(0.2)
    figure.savefig(picture, format=file_format, bbox_inches=bounds, metadata={"Date": None})
    return picture.getvalue()
