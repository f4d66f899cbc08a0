"""Self-contained HTML pages: every picture is inside the file, and all text is escaped."""

import base64
import io
from dataclasses import dataclass, field

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from stormkin.core.output import cell_text
from stormkin.core.storage import PathLike, write_text


@dataclass(frozen=True)
class Section:
    heading: str
    text: str = ""
    parts: list[pd.DataFrame | Figure] = field(default_factory=list)


def write_report(path: PathLike, title: str, lead: str, sections: list[Section], footer: str = "") -> None:
    environment = jinja2.Environment(loader=jinja2.PackageLoader("stormkin.core", "."), autoescape=True)
    environment.filters |= {"png": _data_address, "cell": cell_text}
    environment.tests["figure"] = lambda part: isinstance(part, Figure)
    page = environment.get_template("report.html").render(title=title, lead=lead, sections=sections, footer=footer)
    write_text(path, page)


def _data_address(figure: Figure) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
