from playwright.sync_api import expect

from tests.browser.lab import centre, settle
from tests.well_log import well_log


def point(chart, index):
    """A point's centre, clicked as a user does: whatever lies on top there takes the click."""
    return centre(chart.locator(".dot:visible").nth(index))


def from_a_well_log_to_a_model(lab, folder):
    bench = lab.run("import regsel_widgets as rw\nbench = rw.explore()\nbench")
    equation, verdict = bench.locator(".rw-equation"), bench.get_by_text("Chosen:")
    expect(equation).to_have_text("y = 52.58 + 1.468 x1 + 0.6623 x2")

    bench.get_by_role("button", name="File").click()
    bench.get_by_label("Path").fill(str(well_log(folder)))
    lab.page.keyboard.press("Enter")
    bench.get_by_label("Response").first.select_option("PHIE")
    expect(equation).to_contain_text("PHIE =")
    expect(bench).to_contain_text("DT and DT_LOG are exactly dependent")

    plot = bench.locator(".bqplot").first
    bench.get_by_label("Criterion").first.select_option("BIC")
    expect(verdict).to_contain_text("the lowest BIC")
    expect(plot.locator(".axislabel", has_text="BIC")).to_be_visible()

    # The advice arrives later, and a long one moves the plot down.
    assert "leakage" in lab.evaluate("[finding.kind for finding in bench.advice.findings]")
    lab.page.wait_for_timeout(500)
    chosen = equation.inner_text()
    largest = max(point(plot, index) for index in range(plot.locator(".dot:visible").count()))
    lab.page.mouse.move(*largest)
    expect(lab.page.locator(".rw-tip", has_text="p = ")).to_contain_text("BIC")
    hovered = lab.page.locator(".rw-tip", has_text="p = ").inner_text().splitlines()[0].strip()
    lab.page.mouse.click(*largest)
    expect(bench.get_by_text("Your pick:")).to_contain_text(hovered)
    expect(equation).not_to_have_text(chosen)
    assert (", ".join(lab.evaluate("bench.model.terms")) or "intercept only") == hovered


def test_from_a_well_log_to_a_model(lab, tmp_path):
    from_a_well_log_to_a_model(lab, tmp_path)


def test_tabs_and_coefficients_are_not_clipped_in_a_narrow_window(lab):
    code = "import regsel_widgets as rw\ndata = rw.load_sample('cement').eval('y = -y / 1e6')\n"
    bench = lab.run(f"{code}rw.explore(data, 'y', include='x3')", width=900)
    expect(bench.locator(".rw-tight")).to_contain_text("e-06")
    expect(bench.locator(".rw-tight")).to_contain_text("kept")
    for width in (900, 560):
        lab.page.set_viewport_size({"width": width, "height": 1500})
        settle(lab)
        parts = bench.locator(".rw-tight, .rw-tight > *, .lm-TabBar-tabLabel")
        assert (
            parts.evaluate_all("all => all.filter(p => p.scrollWidth > p.clientWidth).length") == 0
        )


def test_notebook_frames_uploads_rows_the_keyboard_and_cancel(lab):
    bench = lab.run(
        "import numpy as np, pandas as pd, regsel_widgets as rw\n"
        "noise = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 120)))\n"
        "bench = rw.explore('stackloss')\nbench"
    )
    equation = bench.locator(".rw-equation")
    bench.get_by_role("button", name="Influence").click()
    chart = bench.locator(".bqplot:visible").nth(1)
    expect(chart.locator(".dot:visible")).to_have_count(21)
    lab.page.mouse.click(*point(chart, 20))
    expect(bench).to_contain_text("Left out by hand: row 20")
    expect(chart.locator(".dot:visible")).to_have_count(20)
    bench.get_by_role("button", name="Bring them back").click()
    expect(chart.locator(".dot:visible")).to_have_count(21)

    bench.locator(".rw-listing select").press("End")
    expect(equation).to_contain_text("Acid.Conc.")

    bench.get_by_role("button", name="File").click()
    with lab.page.expect_file_chooser() as chooser:
        bench.get_by_role("button", name="Upload").click()
    content = "<img src=x onerror=alert(1)> $a$;φ\n1;2,1\n2;3,9\n3;6,2\n4;7,8\n".encode()
    chooser.value.set_files({"name": "a.csv", "mimeType": "text/csv", "buffer": content})
    expect(equation).to_have_text("φ = 0.1500 + 1.940 <img src=x onerror=alert(1)> $a$")
    expect(bench.locator(".rw-ticks")).to_have_text("<img src=x onerror=alert(1)> $a$")
    assert bench.locator("img[src=x]").count() == 0

    bench.get_by_label("Data").first.select_option("noise (notebook)")
    expect(bench).to_contain_text("The search is still running")
    bench.get_by_role("button", name="Cancel").first.click()
    expect(bench).to_contain_text("The search was cancelled")
