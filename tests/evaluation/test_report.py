from pathlib import Path

from playwright.sync_api import sync_playwright

import plbert
from plbert.api.demo import SAMPLE
from plbert.evaluation import report
from tests.evaluation.test_probes import treebank
from tests.helpers import browser, cli, plain_corpus, write

HOSTILE = "<img src=x onerror=alert(x)><script>document.title='x'</script> " + "ş" * 90 + "."


def test_the_page_in_a_browser():
    browser_path = browser()
    plain_corpus("tr", [SAMPLE, write("<b>&.txt", HOSTILE)], workers=1)
    plbert.train(config="tiny", stop_at=25)
    assert "step 25 of 40" in Path("runs/tr/report.html").read_text("utf-8")
    verdict = plbert.train()["eval"]["verdict"]
    plbert.evaluate(probes=[treebank("a.conllu")])
    cli("report")

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser_path).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(Path("runs/tr/report.html").resolve().as_uri())
        assert len(requests) == 1
        assert page.locator("img, script").count() == 0
        text = page.inner_text("body")
        assert [part for part in (HOSTILE[:60], "<b>&.txt", "parts of speech", "hidden: 64") if part not in text] == []
        assert page.inner_text(".verdict b") == verdict
        assert [title.split(":")[0] for title in page.locator("h2").all_inner_texts()[:3]] == [
            "Real speech",
            "Training",
            "Word prediction",
        ]
        assert page.locator("svg").count() == page.locator("svg .resume").count() == 7
        colours = page.locator(".word.right, .word.wrong").evaluate_all("w => w.map(e => getComputedStyle(e).color)")
        assert len(colours) > 20 and len(set(colours)) == 2
        for width in (340, 1280):
            page.set_viewport_size({"width": width, "height": 700})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.locator(".card").evaluate_all("cards => cards.every(c => c.scrollWidth <= c.clientWidth)")


def test_a_run_without_a_validation_has_a_page_too(corpus):
    plbert.train(config="tiny", stop_at=1)
    assert "No verdict yet" in Path("runs/tr/report.html").read_text("utf-8")
    assert "<b>plateau</b>" in plbert.write_report().read_text("utf-8")


def test_a_failing_report_never_stops_training(corpus, monkeypatch, capsys):
    monkeypatch.setattr(report, "gather", lambda *_: 1 / 0)
    assert plbert.train(config="tiny")["finished"]
    assert capsys.readouterr().err.count("the report failed") == 1
