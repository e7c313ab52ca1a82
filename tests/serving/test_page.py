import csv
import json
import re
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from emolens.serving.access import Access

PHONE = {"width": 320, "height": 700}
MARKUP = "<img src=x onerror=alert(1)>"
REVIEWS = Path(__file__).parents[2] / "examples/reviews.csv"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("The web page is tested in Chromium, and there is none on PATH.")
    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def visit(browser):
    """Open a server's page. It must raise no error and ask no other site for anything."""
    faults, pages = [], []

    def open_page(api, view="", **options):
        page = browser.new_page(**options)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: api.url in request.url or faults.append(request.url))
        page.goto(f"{api.url}/#{view}")
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def assert_accessible(page):
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def choose_file(page, name, content):
    page.set_input_files("#upload", {"name": name, "mimeType": "text/csv", "buffer": content})


@pytest.mark.parametrize("options", [{}, {"viewport": PHONE, "color_scheme": "dark"}])
def test_every_view_is_accessible(visit, api, options):
    page = visit(api, **options)
    page.get_by_role("button", name="Two feelings").click()
    expect(page.locator("#sentences li")).to_have_count(2)
    assert_accessible(page)

    page.get_by_role("link", name="File").click()
    page.set_input_files("#upload", REVIEWS)
    page.get_by_text("Reading options").click()
    page.get_by_role("button", name="Score the table").click()
    expect(page.locator("#download")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("link", name="Plain view").click()
    page.fill("#plain-message", "I am so happy")
    expect(page.locator("#plain-sentence")).to_have_text("This message sounds happy.")
    assert_accessible(page)


def test_typing_by_keyboard_shows_emotions_and_marks_the_right_words(visit, api, model):
    text = "📦📦 came, and I am so happy"
    page = visit(api)
    for _ in range(4):  # past the three views
        page.keyboard.press("Tab")
    page.keyboard.insert_text(text)
    expect(page.locator("#verdict strong")).to_have_text(model.predict(text).label)
    assert page.text_content("#marked") == text
    assert "happy" in page.locator("#marked .for").all_text_contents()
    expect(page.locator("#strongest li").first).to_have_text(re.compile(r"happy \+\d"))

    page.select_option("#explained", "neutral")
    assert "happy" in page.locator("#marked .against").all_text_contents()
    page.fill("#message", "")
    expect(page.locator("#why")).to_be_hidden()


def test_a_text_too_long_to_explain_is_still_judged(visit, api):
    page = visit(api)
    page.fill("#message", "I am so happy. " * 400)
    expect(page.locator("#verdict")).to_contain_text("Too long to weigh")
    expect(page.locator("#verdict strong")).to_have_text("joy")


def test_a_heatmap_is_drawn_when_the_model_gives_one(visit, api, model):
    tokens = [{"text": text, "saliency": 0.5} for text in ("", "yay")]
    reply = model.explain("yay").to_dict() | {
        "attention": [{"tokens": tokens, "weights": [[0.25, 0.75], [0.75, 0.25]]}]
    }
    page = visit(api)
    page.route("**/v1/explain", lambda route: route.fulfill(body=json.dumps(reply)))
    page.fill("#message", "yay")
    expect(page.locator("#attention td")).to_have_text(["", "25", "75", "75", "25", "50", "50"])
    assert_accessible(page)


def test_the_plain_view_says_when_it_is_not_sure(visit, serve, altered):
    page = visit(serve(altered(scale=[0.0] * 7, bias=[-0.1] * 7)), "plain")
    page.fill("#plain-message", "I am so happy")
    expect(page.locator("#plain-sentence")).to_have_text("I am not sure.")
    expect(page.locator("#large-face svg")).to_have_attribute("data-face", "unsure")
    page.fill("#plain-message", "本当に悲しい")
    expect(page.locator("#plain-sentence")).to_have_text("I cannot read this language.")


def test_every_bundled_label_has_an_everyday_word(visit, api, model):
    labels = [name for names in model.manifest.label_sets.values() for name in names.labels]
    script = """async labels => {
        const { everyday } = await import("./page/faces.js");
        return labels.filter(label => !everyday(label).word);
    }"""
    assert visit(api).evaluate(script, labels) == []


def test_a_dropped_table_is_scored_and_downloaded(visit, api, model):
    rows = [["id", "first", "second"], ["007", "I love it so much", "I hate it so much"]]
    page = visit(api)
    dropped = page.evaluate_handle(
        """content => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([content], "Answers.CSV"));
            return transfer;
        }""",
        "\n".join(map(",".join, rows)),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    page.select_option("#column", label="second")
    expect(page.locator("#example")).to_contain_text("I hate it")
    page.get_by_role("button", name="Score the table").press("Enter")
    label = model.predict(rows[1][2]).label
    expect(page.locator("#breakdown li")).to_have_text([f"{label}1 (100%)"])
    with page.expect_download() as download:
        page.locator("#download").press("Enter")
    assert download.value.suggested_filename == "Answers-scored.csv"
    scored = list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [row[:4] for row in scored] == [[*rows[0], "pred_label"], [*rows[1], label]]


def test_a_table_that_needs_an_option_can_be_given_it(visit, api):
    page = visit(api, "file")
    choose_file(page, "again.csv", b"text,pred_label\nI love it,joy\n")
    page.get_by_role("button", name="Score the table").click()
    expect(page.get_by_role("alert")).to_contain_text("under Reading options")
    page.get_by_label("Prefix").fill("new_")
    page.get_by_role("button", name="Score the table").click()
    expect(page.locator("#download")).to_be_visible()


def test_markup_in_texts_labels_columns_and_file_names_stays_text(visit, serve, model, altered):
    labels = [MARKUP + label for label in model.labels]
    page = visit(serve(altered(labels=labels, neutral=labels[-1])))
    text = f"I am so happy and I love it {MARKUP} with all my heart. It is the best!"
    page.fill("#message", text)
    expect(page.locator("#marked")).to_have_text(text)
    expect(page.locator("#verdict")).to_contain_text(MARKUP)

    page.get_by_role("link", name="Plain view").click()
    page.fill("#plain-message", "I am so happy")
    expect(page.locator("#plain-sentence")).to_contain_text(MARKUP)

    page.get_by_role("link", name="File").click()
    choose_file(page, f"{MARKUP}.csv", f"id,{MARKUP}\n1,{text}\n2,{text}\n".encode())
    page.get_by_role("button", name="Score the table").click()
    for place in ("#breakdown", "#column", "#example", "#file-status"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    assert page.locator("main img").count() == 0


def test_the_page_asks_for_the_key(visit, serve, model):
    page = visit(serve(model, access=Access(key="sesame")))
    page.fill("#message", "I am so happy")
    for key, problem in [("wrong", "That key is not right."), ("sesame", "")]:
        page.fill("#key", key)
        page.press("#key", "Enter")
        expect(page.locator("#problem")).to_have_text(problem)
    expect(page.locator("#verdict strong")).to_have_text("joy")
