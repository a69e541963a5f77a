"""The widgets' look, drawn from JupyterLab's variables so that it follows the theme."""

from importlib.resources import files

from regsel_widgets.pages.chart import PALETTE, Colour


def css_colour(colour: Colour) -> str:
    return f"var(--rw-{colour})"


def _variables(shade: int) -> str:
    return "".join(f"--rw-{name}:{shades[shade]};" for name, shades in PALETTE.items())


STYLE = (
    f"<style>.rw{{{_variables(0)}}}[data-jp-theme-light=false] .rw{{{_variables(1)}}}"
    f"{files(__package__).joinpath('theme.css').read_text('utf-8')}</style>"
)
