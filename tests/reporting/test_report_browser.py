"""The report in headless Chromium."""

import re
import shutil

import pytest

import sqlgain
from tests.helpers import reference
from tests.helpers.pages import ODD_NAMES, odd_table

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "These tests need chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def visit(browser):
    """Opens a file. In the end, nothing else was requested and nothing was complained of."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, opened, requests, complaints = context.new_page(), [], [], []
    page.on("request", lambda request: requests.append(request.url))
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda complaint: complaints.append(str(complaint)))

    def open_file(path):
        opened.append(path.as_uri())
        page.goto(path.as_uri())
        return page

    yield open_file
    context.close()
    assert requests == opened
    assert complaints == []


@pytest.mark.parametrize("name", ["adult", "soybean", "odd"])
def test_a_branch_folds_and_the_page_fits_a_desk_and_a_phone(visit, con, tmp_path, name):
    source, target = (
        (odd_table(), "<b>y") if name == "odd" else ("data", reference.load(con, name)["target"])
    )
    page = visit(sqlgain.report(source, target, db=con, out=tmp_path / "report.html").path)
    branch = page.locator(".sg-tree details details[open]").first.element_handle()
    summary, child = branch.query_selector("summary"), branch.query_selector("ul .sg-node")
    assert child.is_visible()
    summary.click()
    assert not child.is_visible()
    page.get_by_role("button", name="Unfold all").click()
    assert page.locator(".sg-node:visible").count() == page.locator(".sg-node").count()
    assert page.evaluate("getComputedStyle(document.body).margin") == "0px"
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.locator(".sg-tree").evaluate("tree => tree.scrollWidth <= tree.clientWidth")


@pytest.fixture(scope="module")
def shop_report(tmp_path_factory):
    """It has a redundant column, long SQL, and so many classes that their key is folded."""
    rows = sqlgain.query("""
        select 'a rather long value, number ' || i % 30 as a, a || '!' as copy,
            'c' || (i % 10 + i // 30 % 3) % 10 as y
        from range(900) as t(i)""")
    return sqlgain.report(rows, "y", out=tmp_path_factory.mktemp("shop") / "report.html").path


def test_a_click_on_sql_moves_no_button(visit, shop_report):
    page = visit(shop_report)
    page.set_viewport_size({"width": 360, "height": 2000})
    code, button = page.locator(".sql code").first, page.locator("[data-sql]").nth(1)
    box = button.bounding_box()
    code.click()
    assert button.bounding_box() == box
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    button.get_by_text("Copied").wait_for()
    assert button.bounding_box() == box


def test_folded_parts_and_the_key_are_printed(visit, shop_report):
    page = visit(shop_report)
    page.get_by_role("button", name="Fold all", exact=True).click()
    folded = ".sg-node, .sg-legend, #rules .rule"
    shown = "parts => parts.every(part => part.checkVisibility())"
    assert not page.locator(folded).evaluate_all(shown)
    page.emulate_media(media="print")
    assert page.locator(folded).evaluate_all(shown)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_faint_bars_are_the_closest_to_the_background(visit, shop_report, scheme):
    page = visit(shop_report)
    page.emulate_media(color_scheme=scheme)

    def brightness(selector, style):
        colour = page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{style}")
        return sum(map(int, re.findall(r"\d+", colour)))

    ground = brightness("#ranking", "backgroundColor")
    plain, faint = (brightness(f"#ranking {bar} rect", "fill") for bar in ("svg", ".faint"))
    assert abs(faint - ground) < abs(plain - ground)


def test_a_section_link_moves_the_keyboard_there(visit, shop_report):
    page = visit(shop_report)
    page.get_by_role("link", name="Tree").press("Enter")
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.closest('section').id") == "tree"


def test_a_comparison_fits_a_phone(visit, con, tmp_path):
    con.register("odd", odd_table())
    periods = {"before": "\"order\" < 'a'", "after": "\"order\" >= 'a'"}
    page = visit(sqlgain.report("odd", "<b>y", db=con, out=tmp_path / "r.html", **periods).path)
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.title() == "Why did <b>y change?"
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_odd_text_stays_text_and_copied_sql_runs(visit, con, tmp_path):
    con.register("odd", odd_table())
    page = visit(sqlgain.report("odd", "<b>y", db=con, out=tmp_path / "report.html").path)
    assert page.title() == "What explains <b>y?"
    assert all(name in page.inner_text("#ranking") for name in ODD_NAMES)
    assert "</script>" in page.inner_text("#rates")
    found = 0
    page.get_by_text("as rules, with SQL").click()
    for button in page.locator("#rules [data-sql]").all():
        button.click()
        button.get_by_text("Copied").wait_for()
        sql = page.evaluate("navigator.clipboard.readText()")
        found += con.sql(f"select count(*) from odd where {sql}").fetchall()[0][0]
    assert found == 1210


def test_the_report_works_in_a_notebook_frame(visit, tmp_path):
    notebook = tmp_path / "notebook.html"
    frame = sqlgain.report(odd_table(), "<b>y")._repr_html_()
    notebook.write_text(f'<!doctype html><meta charset="utf-8">{frame}', encoding="utf-8")
    report = visit(notebook).frame_locator("iframe")
    report.get_by_role("link", name="Tree").click()
    report.get_by_role("button", name="Fold all", exact=True).click()
    assert report.locator(".sg-node:visible").count() == 3
