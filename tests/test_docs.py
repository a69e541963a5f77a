"""The examples in the README, the manual and the docstrings run, and their links lead somewhere."""

import doctest
import importlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

import regsel_widgets as rw

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WITH_EXAMPLES = [
    path for path in (ROOT / "regsel_widgets").rglob("*.py") if b">>>" in path.read_bytes()
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs_and_links(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, namespace = page.read_text("utf-8"), {}
    for example in re.findall(r"^```python\n(.*?)^```", text, re.M | re.S):
        exec(compile(example, page.name, "exec"), namespace)
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: path.stem)
def test_docstring_examples(path):
    name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    failed, tried = doctest.testmod(importlib.import_module(name))
    assert tried and not failed


def test_every_public_name_loads_and_is_in_the_manual():
    manual = " ".join(page.read_text("utf-8") for page in PAGES)
    assert all(getattr(rw, name).__name__ == name for name in rw.__all__)
    assert [name for name in rw.__all__ if not re.search(rf"[`.]{name}\b", manual)] == []


def test_the_first_plot_needs_none_of_the_slow_libraries():
    code = "import sys, regsel_widgets as rw; rw.explore().model; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"sklearn", "statsmodels", "scipy.stats", "formulaic", "numba"} & set(
        loaded.stdout.split()
    )


@pytest.mark.parametrize("path", sorted(ROOT.glob("benchmarks/[!_]*.py")), ids=lambda p: p.stem)
def test_a_benchmark_still_finds_what_it_imports(path):
    assert importlib.import_module(f"benchmarks.{path.stem}").__doc__
