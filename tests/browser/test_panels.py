"""The Workbench's tabs in a real JupyterLab."""

from playwright.sync_api import expect

from tests.browser.lab import drag, settle


def test_advice_collinearity_stepwise_and_the_demo(lab):
    bench = lab.run(
        "import regsel_widgets as rw\nbench = rw.explore()\ndisplay(bench, rw.CollinearityDemo())",
        height=2600,
    )
    expect(bench).to_contain_text("strongly collinear (largest VIF 283)")
    evidence = bench.get_by_text("13 rows are few")
    expect(evidence).to_be_hidden()
    bench.get_by_role("button", name="Evidence").click()
    expect(evidence).to_be_visible()

    bench.get_by_role("tab", name="Collinearity").click()
    expect(bench.get_by_text("nearly dependent (condition index 250)")).to_be_visible()
    expect(bench.locator(".bqplot text", has_text="-.97").first).to_be_visible()
    bench.get_by_label("Largest VIF").fill("300")
    lab.page.keyboard.press("Enter")
    expect(bench).to_contain_text("drops nothing")

    bench.get_by_role("tab", name="Stepwise").click()
    expect(bench.get_by_text("It misses the best subset")).to_be_visible()
    expect(bench.locator(".bqplot:visible .dot").first).to_be_visible()
    bench.get_by_role("button", name="Back", exact=False).last.click()
    expect(bench).to_contain_text("Step 2: x1 enters")
    bench.get_by_role("button", name="Use this model").click()
    bench.get_by_role("tab", name="Subsets").click()
    expect(bench).to_contain_text("Your pick: x1, x4")

    bench.get_by_role("button", name="Use Rp").click()
    expect(bench.get_by_role("button", name="Use Rp")).to_be_hidden()
    assert lab.evaluate("bench.model.procedure.selector") == "rp"

    demo = lab.page.locator(".rw-demo")
    verdict = demo.locator(".rw-callout")
    before = verdict.inner_text()
    demo.get_by_role("button", name="Draw again").click()
    expect(verdict).not_to_contain_text(before.splitlines()[0])
    demo.get_by_role("slider").first.press("Home")
    expect(verdict).to_contain_text("At a VIF of 1.0")


def test_the_shrinkage_tab_draws_and_follows_its_sliders(lab):
    bench = lab.run("import regsel_widgets as rw\nbench = rw.explore(criterion='rp')\nbench")
    expect(bench.get_by_text("Chosen:")).to_contain_text("x1, x2 (Rp 3.594")
    bench.get_by_role("tab", name="Shrinkage").click()
    verdict, chart = (
        bench.locator(".rw-callout:visible").last,
        bench.locator(".bqplot:visible").first,
    )
    expect(chart.get_by_text("HKB")).to_be_visible()
    expect(verdict).to_contain_text("At r = 0.0131")
    assert lab.evaluate("bench.panels['Shrinkage'].model.rule") == "hkb"

    bench.locator(".noUi-handle:visible").press("End")
    expect(verdict).to_contain_text("At r = 100")
    bench.get_by_role("button", name="Hoerl-Kennard-Baldwin").click()
    expect(verdict).to_contain_text("At r = 0.0131")

    bench.get_by_role("button", name="Principal components").click()
    expect(verdict).to_contain_text("Keeping 3 of 4 components")
    bench.get_by_role("button", name="Support vectors").click()
    expect(chart.locator(".dot:visible")).to_have_count(13)
    bench.locator(".noUi-handle:visible").press("End")
    expect(verdict).to_contain_text("of 13 rows are support vectors")


def test_the_panel_fills_in_and_can_be_cancelled(lab):
    bench = lab.run('import regsel_widgets as rw\nbench = rw.explore("oilfield")\nbench', 900)
    bench.get_by_text("Validation", exact=True).click()
    resamples, panel = bench.get_by_label("Resamples"), 'bench.panels["Validation"]'
    resamples.select_option("10,000")
    expect(bench).to_contain_text("of 10,000 resamples have finished")
    charts = bench.locator(".rw-chart:visible")
    expect(charts.get_by_text("Plain mean")).to_be_visible()

    cancel = bench.get_by_role("button", name="Cancel").filter(visible=True)
    cancel.click()
    expect(cancel).to_have_count(0)
    done = lab.evaluate(f"{panel}.result.n_resamples")
    assert 0 < done < 10_000
    expect(bench).to_contain_text(f"Only {done:,} of 10,000 resamples")
    expect(charts.locator(".dot").first).to_be_visible()

    bench.get_by_role("button", name="Stability").click()
    expect(bench).to_contain_text("of 10,000 subsamples")
    expect(charts.get_by_text("pure noise", exact=True)).to_be_visible()
    bench.get_by_role("button", name="Noise check").click()
    expect(bench).to_contain_text("0 of 10,000 shuffles did as well")
    bench.get_by_role("button", name="Training MAPE").click()
    expect(charts.get_by_text("apparent MAPE (%)")).to_be_visible()


CODE = """
import numpy as np
import regsel_widgets as rw
rock = rw.load_sample("rock").assign(depth=2000 + np.arange(48) / 4)  # The depths are synthetic.
bench = rw.explore(rock, "perm", ["area", "peri", "shape"])
bench
"""


def test_from_strong_nonlinearity_to_classes(lab):
    bench = lab.run(CODE, width=900, height=2400)
    bench.get_by_text("Six methods", exact=True).click()
    expect(bench).to_contain_text("Shi's grade of nonlinearity is strong")
    track = bench.locator(".rw-chart", has_text="Log track")
    expect(track.locator(".dot")).to_have_count(2 * 48)

    bench.get_by_role("button", name="Turn the response into classes").click()
    histogram = bench.locator(".rw-chart", has_text="Drag the diamonds")
    expect(histogram).to_contain_text("Class 1, above 700: 16 rows.")
    settle(lab)
    drag(lab, histogram.locator(".dot").last, -110)
    expect(histogram).to_contain_text(": 20 rows. Class 2")
    assert 142 < lab.evaluate("bench.panels['Six methods'].result.classes.bounds")[1] < 580

    expect(bench).to_contain_text("Recommended: ")
    table = bench.locator(".rw-comparison")
    expect(table.locator("tbody tr")).to_have_count(5)
    assert table.evaluate("table => table.scrollWidth <= table.clientWidth")
    matrix = bench.locator(".rw-chart", has_text="Confusion matrix")
    expect(matrix.locator("svg").get_by_text("below 90")).to_have_count(2)
