from playwright.sync_api import expect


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
