"""The look and layout that all charts share, and saving a chart as PNG and SVG."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal
from xml.etree import ElementTree

import matplotlib.style
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.textpath import text_to_path

from arena.text import printable, short_names

INK, MUTED, FAINT, PAPER = "#1b2030", "#626b7f", "#e3e6ec", "#ffffff"
# After Okabe and Ito: these stay distinct under the common kinds of colour blindness.
SERIES = ("#0b6bcb", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5b3a9e", "#7a5230")
BLUE, ORANGE = SERIES[:2]
GREY = "#a9b0bf"
SEAT_COLOURS = ("#d92d3c", "#f0b000", "#12a594", "#8e6fe0")
MARKERS = ("o", "D", "^", "s", "v", "P", "X", "h")
PAGE_COLOURS = {
    INK: "ink",
    MUTED: "muted",
    FAINT: "line",
    PAPER: "card",
    BLUE: "accent",
    ORANGE: "loss",
    GREY: "grey",
    SERIES[6]: "violet",
    SERIES[7]: "brown",
}
"""The chart colours that follow the page's light or dark theme, with their names in its style sheet."""

WIDTH = 5.3
WIDE = 11.2
"""The width of a chart that spans the page, in inches, as are all lengths in this file."""
TEXT_SIZE = 9.5
FRAMING = "framing"
"""The prefix of the SVG ids of a chart's title, caption and footer, which the HTML page leaves out."""
_DPI = 300
_WIDE_DPI = 200
"""A wide chart is shrunk to fit a sheet of paper, and then has more than `_DPI` too."""
_EDGE = 0.22
_FOOTER = 0.34
_LONGEST_NAME = 1.5
_MOST_CHARACTERS = 80
_TEXT_FONTS = ("Helvetica Neue", "Arial", "Liberation Sans")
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
FORMATS = ("png", "svg")
_COLOUR = re.compile("|".join(PAGE_COLOURS))
_FONT_FAMILY = re.compile(r"font-family:[^;]*;? ?")
_BACKGROUND = "patch_1"


@contextmanager
def chart_style(*, only_ascii: bool) -> Iterator[None]:
    """Apply the arena's chart style inside the `with` block, whatever the user's matplotlib settings are.

    Charts must be both drawn and saved inside it. Unless `only_ascii`, a font for other scripts is added.
    """
    installed = {font.name for font in font_manager.fontManager.ttflist}
    text, wide = (
        [name for name in names if name in installed][:1] for names in (_TEXT_FONTS, _WIDE_COVERAGE_FONTS)
    )
    style = {
        # Each font in this list slows every piece of text down.
        "font.family": [*text, "sans-serif", *([] if only_ascii else wide)],
        "font.sans-serif": ["DejaVu Sans"],
        "font.size": TEXT_SIZE,
        "text.parse_math": False,
        "text.color": INK,
        "axes.labelcolor": MUTED,
        "axes.titley": 1,
        "axes.facecolor": "none",
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "grid.color": FAINT,
        "lines.solid_capstyle": "round",
        "svg.fonttype": "none",
        "svg.hashsalt": "arena",
    } | {f"axes.spines.{side}": False for side in ("left", "right", "top", "bottom")}
    for axis in "xy":
        style |= {f"{axis}tick.major.size": 0, f"{axis}tick.major.pad": 5, f"{axis}tick.labelcolor": MUTED}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        # A name with a missing glyph stays as text in the SVG, for the viewer's fonts to draw.
        warnings.filterwarnings(
            "ignore", message="Glyph .* missing from|Matplotlib currently does not support"
        )
        yield


@lru_cache(maxsize=4096)
def text_width(text: str, size: float = TEXT_SIZE) -> float:
    """Return the width of text in inches, with 6% to spare since an SVG is drawn in its reader's fonts."""
    font = font_manager.FontProperties(size=size)
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]) / 72 * 1.06


def labels(names: Sequence[str], size: float = TEXT_SIZE, room: float = _LONGEST_NAME) -> list[str]:
    """Return the names made printable, and shortened to fit `room` inches at this font size, no two alike."""

    def width(text: str) -> float:
        # Measuring is slow, and a name of marks with no width could be of any length.
        return text_width(text, size) if len(text) <= _MOST_CHARACTERS else math.inf

    return short_names([printable(name) for name in names], room, width)


def label(text: str, size: float = TEXT_SIZE, room: float = _LONGEST_NAME) -> str:
    """Return one text made printable, and shortened to fit `room` inches at this font size."""
    return labels([text], size, room)[0]


def widest(texts: Sequence[str], size: float = TEXT_SIZE) -> float:
    return max(text_width(text, size) for text in texts)


class Chart:
    """One chart with its title and caption. It is laid out by hand, as matplotlib's layouts draw it twice."""

    def __init__(
        self,
        name: str,
        title: str,
        caption: str,
        *,
        height: float,
        width: float = WIDTH,
        left: float = 0.45,
        right: float = 0.1,
        above: float = 0.1,
        below: float = 0.5,
    ) -> None:
        """Lay out an empty chart. `height` is that of the plot alone, in inches.

        `left`, `right`, `above` and `below` are the margins around the plot, for its labels.
        """
        self.name, self.title, self.caption = name, title, caption
        lines = textwrap.wrap(caption, int(width * 15.5))
        self.header = _EDGE + 0.36 + 0.17 * len(lines)
        self.width, self.height = width, above + height + below
        """The size in inches of the plot with its labels, which is the part that the HTML page shows."""
        self.plot_width, self.plot_height = width - left - right, height
        self.figure = Figure(figsize=(width + 2 * _EDGE, self.header + self.height + _FOOTER))
        across, down = self.figure.get_size_inches()
        self.axes = self.figure.add_axes(
            ((_EDGE + left) / across, (_FOOTER + below) / down, self.plot_width / across, height / down)
        )
        # Left to itself, matplotlib measures every tick label on each save, to place these.
        self.axes.xaxis.set_label_coords(0.5, -0.26 / height)
        self.axes.yaxis.set_label_coords((0.14 - left) / self.plot_width, 0.5)
        self._frame(title, down - _EDGE - 0.15, 13.5, INK, "bold")
        for number, line in enumerate(lines):
            self._frame(line, down - _EDGE - 0.38 - 0.17 * number, 9, MUTED)

    @property
    def view_box(self) -> str:
        """The SVG `viewBox` that shows the plot with its labels, and leaves out the title and footer."""
        return " ".join(f"{72 * inches:.1f}" for inches in (_EDGE, self.header, self.width, self.height))

    def footer(self, text: str) -> None:
        self._frame(label(text, 7.5, self.width), 0.15, 7.5, MUTED)

    def beside(self, y: float, text: str, side: Literal[0, 1], offset: float, **style: object) -> None:
        """Write text level with `y`, and `offset` inches to the right of the plot's left
        (0) or right (1) edge.
        """
        x = side + offset / self.plot_width
        self.axes.text(x, y, text, transform=self.axes.get_yaxis_transform(), va="center_baseline", **style)  # type: ignore[arg-type]

    def key(self, entries: Sequence[tuple[str, str, str]]) -> None:
        """Draw a legend above the plot, from (label, colour, marker) entries.

        It needs a top margin of 0.35.
        """
        x, y = _EDGE + 0.06, _FOOTER + self.height - 0.12
        inches = self.figure.dpi_scale_trans
        for text, colour, marker in entries:
            self.axes.plot(x, y, marker=marker, color=colour, ms=6, transform=inches, clip_on=False)
            self.figure.text(x + 0.11, y, text, transform=inches, va="center_baseline", color=MUTED, size=9)
            x += text_width(text, 9) + 0.32

    def _frame(self, text: str, y: float, size: float, colour: str, weight: str = "normal") -> None:
        inches = self.figure.dpi_scale_trans
        gid = f"{FRAMING}-{len(self.figure.texts)}"
        self.figure.text(_EDGE, y, text, transform=inches, size=size, color=colour, weight=weight, gid=gid)


class RowChart(Chart):
    """A chart with a labelled row for each of `names`, the first at the top."""

    def __init__(
        self,
        name: str,
        title: str,
        caption: str,
        names: Sequence[str],
        *,
        right: float = 0.15,
        above: float = 0.1,
    ) -> None:
        count = len(names)
        pitch = min(max(2.4 / count, 0.24 if count <= 20 else 0.17), 0.7)
        self.text_size = TEXT_SIZE if count <= 20 else 8.5
        self.mark_size = 7 if count <= 20 else 5.5
        shown = labels(names, self.text_size)
        left = widest(shown, self.text_size) + 0.14
        super().__init__(name, title, caption, height=pitch * count, left=left, right=right, above=above)
        self.axes.set_ylim(count - 0.5, -0.5)
        self.axes.set_yticks([])
        self.axes.grid(axis="x")
        self.axes.hlines(
            range(count),
            0,
            1,
            FAINT,
            lw=0.6,
            ls=(0, (1, 3)),
            transform=self.axes.get_yaxis_transform(),
            zorder=0,
        )
        for row, text in enumerate(shown):
            self.beside(row, text, 0, -0.12, ha="right", size=self.text_size)


@dataclass(frozen=True, kw_only=True)
class Picture:
    """A finished chart, saved in every form that a report needs."""

    name: str
    """The stem of the names of the picture's files."""
    title: str
    caption: str
    wide: bool
    files: dict[str, bytes]
    """The content of the picture's file in each format, `png` and `svg`."""
    inline: str
    """The picture as SVG markup for the HTML page, in the page's font and colours, with no title."""
    inline_wide: str = ""
    """The same, laid out to span a wide page, for a chart with which the page opens."""


def picture_of(chart: Chart) -> Picture:
    files, dpi = {}, _WIDE_DPI if chart.width > WIDTH else _DPI
    for file_format in FORMATS:
        content = io.BytesIO()
        metadata = {"Date": None, "Creator": None} if file_format == "svg" else {"Software": None}
        chart.figure.savefig(content, format=file_format, metadata=metadata, dpi=dpi)
        files[file_format] = content.getvalue()
    return Picture(
        name=chart.name,
        title=chart.title,
        caption=chart.caption,
        wide=chart.width > WIDTH,
        files=files,
        inline=_inline(chart, files["svg"]),
    )


def markup_of(chart: Chart) -> str:
    """Return a chart as SVG markup for the HTML page, without making its files."""
    content = io.BytesIO()
    chart.figure.savefig(content, format="svg")
    return _inline(chart, content.getvalue())


def _inline(chart: Chart, svg: bytes) -> str:
    """Convert a chart's SVG file into markup for the HTML page, which uses the page's font and colours.

    It edits the parsed tree, so that nothing in an engine's name is taken for markup or for a colour.
    """
    root = ElementTree.fromstring(svg)
    for element in root.iter():
        element.tag = _local(element.tag)
        element.attrib = {_local(key): value for key, value in element.attrib.items()}
    for element in root.iter():
        element[:] = [child for child in element if not _only_for_files(child)]
        for child in element:
            child.tail = None
            if child.tag == "g":
                child.attrib.pop("id", None)
        for key, value in element.attrib.items():
            if key == "style":
                value = _COLOUR.sub(
                    lambda colour: f"var(--{PAGE_COLOURS[colour[0]]})", _FONT_FAMILY.sub("", value)
                )
            elif key == "id":
                value = f"{chart.name}-{value}"
            elif key in ("href", "clip-path"):
                value = value.replace("#", f"#{chart.name}-")
            element.set(key, value)
    root.attrib = {"viewBox": chart.view_box, "role": "img", "aria-label": f"{chart.title}. {chart.caption}"}
    return ElementTree.tostring(root, encoding="unicode")


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _only_for_files(element: ElementTree.Element) -> bool:
    name = element.get("id", "")
    return element.tag in ("metadata", "style") or name == _BACKGROUND or name.startswith(FRAMING)
