import base64
import io
from html import unescape
from html.parser import HTMLParser

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread

import regsel_widgets as rw
from regsel_widgets.formatting import number
from tests.export.analyses import ANALYSES, TAG


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


def written(result, folder, **options):
    return rw.report(result, folder / "report.html", **options).read_text("utf-8")


@pytest.mark.parametrize("name", ANALYSES)
def test_every_result_has_a_figure_and_a_self_contained_report(results, name, tmp_path):
    result = results[name].result if name == "find_suppressors" else results[name]
    figure = result.plot()
    assert isinstance(figure, Figure) and all(axes.collections for axes in figure.axes)
    page = written(results[name], tmp_path, title=TAG)
    tags = Tags(page).found
    sources = [value for _, held in tags for key, value in held.items() if key in ("src", "href")]
    assert len(sources) >= len(figure.axes)
    assert all(source.startswith("data:image/png;base64,") for source in sources)
    assert not any(tag in ("script", "b") or "onerror" in held for tag, held in tags)
    assert TAG in unescape(page) and "import regsel_widgets as rw" in page


def test_the_report_holds_what_a_reader_needs(tmp_path):
    cement = rw.load_sample("cement").assign(batch=1)
    page = unescape(written(rw.best_subsets(cement, "y", drop_rows=[2]), tmp_path))
    model = rw.select(cement, "y", drop_rows=[2])
    held_out = rw.compare_selectors(cement, "y", selectors=["cp"], drop_rows=[2]).table["rmse"]
    expected = [
        model.equation,
        "12 of 13 rows used",
        "Left out batch: constant",
        "collinear",
        f"(RMSE) was {number(held_out['cp'], 3)} cal/g",
        "Mallows, C. L. (1973)",
        "Woods, Steinour and Starke",
        "drop_rows=[2]",
    ]
    assert [text for text in expected if text not in page] == []


def test_a_workbench_is_reported_with_the_model_on_show(tmp_path):
    bench = rw.explore("cement")
    bench.pick(["x3", "x4"])
    page = unescape(written(bench, tmp_path))
    assert bench.model.equation in page and 'terms=["x3", "x4"]' in page
    assert "picked on these same rows" in page
    bench.close()


def test_bad_destinations_are_refused(results, tmp_path):
    with pytest.raises(rw.InputError, match="no folder"):
        rw.report(results["select"], tmp_path / "missing" / "a.html")
    with pytest.raises(rw.InputError, match="result of an analysis"):
        rw.report("cement", tmp_path / "a.html")


def test_the_figure_draws_the_tables_numbers():
    found = rw.best_subsets(rw.load_sample("cement"), "y")
    points = np.concatenate([c.get_offsets() for c in found.plot().axes[0].collections])
    for row in found.table.query("cp < 10").itertuples():
        assert np.isclose(points, [row.p, row.cp]).all(axis=1).any()


@pytest.mark.parametrize(
    "name",
    [
        "Workbench",
        "DataSelector",
        "CriterionChooser",
        "LordsParadoxDemo",
        "SuppressionDemo",
        "ShrinkagePanel",
    ],
)
def test_a_saved_notebook_gets_a_picture_of_each_widget(name):
    widget = getattr(rw, name)()
    bundle = widget._repr_mimebundle_()
    pixels = imread(io.BytesIO(base64.b64decode(bundle["image/png"])))
    assert (pixels[..., :3] < 0.5).any(axis=-1).sum() > 200
    assert "application/vnd.jupyter.widget-view+json" in bundle
    widget.close()
