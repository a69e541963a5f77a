"""Serves the Workbench and the demos as a web page, through Voilà."""

import tempfile
from pathlib import Path

import nbformat
from nbformat import v4
from traitlets.config import Config
from voila.app import Voila

from regsel_widgets.extension import allow_uploads

_PAGE = """\
import os
from regsel_widgets.app import App

os.chdir({folder!r})
page = App({file!r})
page.pictured = False
page"""


def serve(file: Path | None, options: list[str]) -> None:
    """Run until interrupted: on loopback, with a token, unless Voilà's `options` differ."""
    code = _PAGE.format(folder=str(Path.cwd()), file=file and str(file.absolute()))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    page = v4.new_notebook(cells=[v4.new_code_cell(code)], metadata={"kernelspec": kernel})
    settings = {"ip": "127.0.0.1", "auto_token": True, "tornado_settings": allow_uploads({})}
    # Voilà serves files from the notebook's folder, so that folder holds nothing else.
    with tempfile.TemporaryDirectory() as folder:
        nbformat.write(page, path := Path(folder) / "Regsel.ipynb")
        Voila.launch_instance([str(path), *options], config=Config({"Voila": settings}))
