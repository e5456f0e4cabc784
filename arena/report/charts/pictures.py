"""A chart as files, and as part of the page."""

import io
import re
from dataclasses import dataclass
from xml.etree import ElementTree

from arena.report.charts.style import FRAMING, PAGE_COLOURS, WIDTH, Chart

FORMATS = ("png", "svg")
_COLOUR = re.compile("|".join(PAGE_COLOURS))
_FONT_FAMILY = re.compile(r"font-family:[^;]*;? ?")
_BACKGROUND = "patch_1"


@dataclass(frozen=True, kw_only=True)
class Picture:
    name: str
    """The stem of its files."""
    title: str
    caption: str
    wide: bool
    files: dict[str, bytes]
    """By format."""
    inline: str
    """SVG markup in the page's own font and colours, without the title."""


def picture_of(chart: Chart) -> Picture:
    files = {}
    for file_format in FORMATS:
        content = io.BytesIO()
        metadata = {"Date": None, "Creator": None} if file_format == "svg" else {"Software": None}
        chart.figure.savefig(content, format=file_format, metadata=metadata)
        files[file_format] = content.getvalue()
    return Picture(
        name=chart.name,
        title=chart.title,
        caption=chart.caption,
        wide=chart.width > WIDTH,
        files=files,
        inline=_inline(chart, files["svg"]),
    )


def _inline(chart: Chart, svg: bytes) -> str:
    """Works on the tree, so that nothing in an engine's name is taken for markup or for a colour."""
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
