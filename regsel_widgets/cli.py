"""The `regsel` command."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from regsel_widgets.course.tutorials import copy_tutorials
from regsel_widgets.errors import InputError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            counting = " Row 0 is the first row of data." * (error.note.kind == "bad_cells")
            raise click.ClickException(error.note.worded(_FLAGS) + counting) from None
        except OSError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands)
@click.version_option(package_name="regsel-widgets")
def main() -> None:
    """Choose the variables of a regression."""
    # Arrow's own allocator reserves 1 GB of addresses: half of a common cap on shared machines.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


@contextmanager
def _compiling() -> Iterator[None]:
    """Compile the kernels in another process while a server starts."""
    command = [sys.executable, "-m", "regsel_widgets.cli", "compile"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as compiler:
        try:
            yield
        finally:
            compiler.terminate()


def _path_and_options(arguments: tuple[str, ...]) -> tuple[Path | None, list[str]]:
    if arguments and not arguments[0].startswith("-"):
        return Path(arguments[0]).expanduser(), list(arguments[1:])
    return None, list(arguments)


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, metavar="[FOLDER] [JUPYTERLAB OPTIONS]")
def lab(arguments: tuple[str, ...]) -> None:
    """Open JupyterLab on the tutorials.

    They are copied to FOLDER (regsel-tutorials), where no file is overwritten.
    """
    from jupyterlab.labapp import LabApp

    folder, options = _path_and_options(arguments)
    first = copy_tutorials((folder or Path("regsel-tutorials")).resolve())
    settings = [
        f"--ServerApp.root_dir={first.parent}",
        f"--LabApp.default_url=/lab/tree/{first.name}",
        "--allow-root",  # As in a container. It still listens on loopback, with a token.
    ]
    with _compiling():
        LabApp.launch_instance([*(s for s in settings if s not in options), *options])


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, metavar="[FILE] [VOILA OPTIONS]")
def app(arguments: tuple[str, ...]) -> None:
    """Serve the Workbench, on FILE if given, and the demos as a web page."""
    from regsel_widgets.data.read import read_table
    from regsel_widgets.extension.app import serve

    file, options = _path_and_options(arguments)
    if file:
        read_table(file)  # A file that cannot be read is refused here, not in the page.
    with _compiling():
        serve(file, options)


_SEARCH_PARAMETERS = [
    click.argument("file"),
    click.argument("response"),
    click.argument("predictors", nargs=-1),
    click.option("--criterion", default="cp", show_default=True, help="cp, bic, press and so on."),
    click.option("--rule", help="near_p or optimum."),
    click.option("--tolerance", default=1.0, show_default=True, help="How far above p is near p."),
    click.option("--n-best", default=2, show_default=True, help="Subsets for each size."),
    click.option("--include", multiple=True, help="A term to force in. Repeatable."),
    click.option("--factor", "factors", multiple=True, help="A column of codes. Repeatable."),
    click.option(
        "--transform",
        "transforms",
        type=(str, str),
        multiple=True,
        metavar="COLUMN HOW",
        help="log, log10, log1p or sqrt. Repeatable.",
    ),
    click.option("--max-size", type=int, help="The most terms in a subset."),
    click.option("--weights", help="The column of weights."),
    click.option("--sigma2", type=float, help="The noise variance, if known."),
    click.option("--time-limit", default=60.0, show_default=True, help="In seconds."),
    click.option("--sheet", help="A workbook's sheet."),
    click.option("--sep", help="The separator, if not the one detected."),
    click.option("--decimal", help="The decimal mark, if not the one detected."),
    click.option("--header", type=int, help="The row of the names, from 0, if not as detected."),
    click.option("--encoding", help="Needed for any but UTF-8, UTF-16 and Windows-1252."),
    click.option("--na-values", multiple=True, help="A cell that means missing. Repeatable."),
]
_READER_OPTIONS = ("sheet", "sep", "decimal", "header", "encoding", "na_values")


def _searching(command: Callable[..., None]) -> Callable[..., None]:
    for parameter in reversed(_SEARCH_PARAMETERS):
        command = parameter(command)
    return command


def _search(file: str, response: str, predictors: tuple[str, ...], **options: Any) -> Any:
    from regsel_widgets.analyses.subsets import best_subsets
    from regsel_widgets.data.read import read_table

    reading = {key: options.pop(key) for key in _READER_OPTIONS}
    data = read_table(file, **{k: value for k, value in reading.items() if value not in (None, ())})
    for note in data.attrs["notes"]:
        click.echo(f"Reading: {note}")
    given = {name: value for name, value in options.items() if value not in (None, ())}
    return best_subsets(data, response, predictors or None, **given)


@main.command()
@_searching
def select(**arguments: Any) -> None:
    """Print the best subsets for RESPONSE, a column of FILE or a formula, and the choice."""
    found = _search(**arguments)
    click.echo(found.text(most=len(found.table), names=_FLAGS))
    click.echo(f"\n{found.best.text(len(found.best.coef), found.page().printed_notes, _FLAGS)}")


@main.command()
@_searching
@click.option("-o", "--output", default="report.html", show_default=True, help="The file to write.")
def report(output: str, **arguments: Any) -> None:
    """Write an HTML report on the best model for RESPONSE, a column of FILE or a formula."""
    from regsel_widgets.export.report import report

    click.echo(f"Wrote {report(_search(**arguments), output)}")


_FLAGS = {str(each.name): each.opts[0] for each in select.params if isinstance(each, click.Option)}


@main.command("compile")
def compile_kernels() -> None:
    """Compile the kernels now, so that no first analysis waits for them."""
    import numpy as np
    import pandas as pd

    import regsel_widgets as rw

    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 13)))
    for n_best in (None, 1):  # A long list of subsets, and a search.
        rw.best_subsets(noise, 0, n_best=n_best, progress=False)
    for estimator in ("svr", "huber"):
        rw.fit(noise, 0, estimator=estimator)
    rw.BackPropagationRegressor(epochs=1).fit(noise, noise[0])
    import_module("matplotlib.font_manager")  # It builds its own cache on first use.
    click.echo("The kernels are compiled.")


if __name__ == "__main__":
    main()
