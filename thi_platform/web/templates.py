"""The files in page/."""

from pathlib import Path
from typing import Any

import jinja2

FOLDER = Path(__file__).with_name("page")
_environment = jinja2.Environment(loader=jinja2.FileSystemLoader(FOLDER), autoescape=True, trim_blocks=True)


def render(name: str, /, **values: Any) -> str:
    return _environment.get_template(name).render(**values)
