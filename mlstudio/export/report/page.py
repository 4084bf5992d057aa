"""Puts the report's sections into its template."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from mlstudio.analyses.step import replaying
from mlstudio.core.messages import Notice
from mlstudio.core.whole_file import whole_file
from mlstudio.core.work import report
from mlstudio.export.figure_file import printed
from mlstudio.export.paper import Paper
from mlstudio.export.report.blocks import Picture
from mlstudio.export.report.findings import Findings, gather
from mlstudio.export.report.sections import file_name, sections
from mlstudio.figures.printable import for_print
from mlstudio.project.project import Project
from mlstudio.resource_files import RESOURCES

# They fill the text of an A4 or letter page, with room left for a caption.
_HALF, _WHOLE = Paper(84, text_size=7.5, dpi=200, tallest=120), Paper(174, dpi=200, tallest=205)


def write_report(findings: Findings, path: Path, cautions: Sequence[Notice] = ()) -> None:
    """`cautions` come from opening a saved project."""
    from jinja2 import Environment, StrictUndefined

    parts = sections(findings, cautions)
    pictures = [block for part in parts for block in part.blocks if isinstance(block, Picture)]
    images = {}
    for number, picture in enumerate(pictures):
        report("Drawing the figures", number / len(pictures))
        images[picture] = _image(picture)
    templates = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = templates.from_string((RESOURCES / "report.html").read_text("utf-8")).render(
        name=file_name(findings.project.data.source),
        day=date.today().isoformat(),
        sections=parts,
        images=images,
        kind=lambda block: type(block).__name__,
    )
    with whole_file(path) as file:
        file.write(page.encode(errors="replace"))


def write_answered(project: Project, answers: Sequence[object], path: Path) -> None:
    """From the results that the window got for `gather`, so that nothing is worked out twice."""
    write_report(gather(project, replaying(answers)), path)


def _image(picture: Picture) -> str:
    """As an image, an SVG can run nothing and shares no names with the page."""
    figure = replace(for_print(picture.figure), caption="")
    content = printed(figure, _WHOLE if picture.wide else _HALF, ".svg").content
    return "data:image/svg+xml;base64," + base64.b64encode(content).decode()
