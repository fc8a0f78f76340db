"""The workbench in a real browser, against a real `serve`."""

import os
import shlex
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.builders.language_model import Scripted
from tests.builders.project import seqwarrant
from tests.builders.service import serving

CHROMIUM = shutil.which("chromium")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
MARKUP = "<img src=x onerror=alert(1)>"
PATIENCE = 300_000  # Milliseconds, for a loaded machine.

pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="no chromium")


@pytest.fixture
def model(lab):
    server = Scripted()
    lab.policy(endpoints=[{"model": "openai/scripted", "api_base": server.url, "local": True}])
    lab.cli("approve", "--policy", "--key", lab.home / "ada", "--yes").ok()
    yield server
    server.close()


@pytest.fixture
def page(lab, model):
    """It fails the test on any error in the console, or any request to another origin."""
    expect.set_options(timeout=PATIENCE)
    errors, asked = [], []
    with serving(lab, signed=False) as service, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda said: said.type == "error" and errors.append(said.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: asked.append(request.url))
        page.goto(service.link)
        assert service.token not in page.url
        yield page
        browser.close()
    assert not errors
    assert not [url for url in asked if not url.startswith((f"{service.url}/", "data:"))]


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def ask(page, request):
    expect(page.get_by_role("button", name="Send")).to_be_enabled()
    page.get_by_label("Request").fill(request)
    page.keyboard.press("Enter")


def test_a_request_becomes_a_signed_plan_a_run_and_a_track(lab, model, page, ci_spliceai):
    lab.plan(purpose=MARKUP, score=[{"model": "ci-spliceai", "distance": 50}])
    model.script[:] = [{"goal": "plan_analysis", "task": "splicing", "genes": ["DEMO1"]}]
    ask(page, "Which variants could break splicing in DEMO1?")
    expect(page.locator(".diff .good").last).to_contain_text("DEMO1")

    follow(page, "Review the plan")
    expect(page.get_by_text(MARKUP, exact=True)).to_be_visible()
    expect(page.get_by_text("CPU hours")).to_be_visible()

    follow(page, "Go to approvals")
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    _, folder, _, _, *command = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert not lab.ledger("approved")
    command[command.index("KEY")] = lab.home / "ada"
    seqwarrant(folder, *command, "--yes").ok()

    page.get_by_role("button", name="Start the plan").click()  # The page moved on by itself.
    outcome = page.locator("p > .chip:not(.busy), [role=alert]").first
    assert outcome.inner_text() == "completed", (lab / "work/head.log").read_text()
    follow(page, "See the variants")
    page.get_by_label("Gene").fill("DEMO1")
    page.keyboard.press("Enter")
    saved = lab.variants().filter(gene="DEMO1").sort("pos")
    expect(page.get_by_text(f"of {len(saved)}")).to_be_visible()
    expect(page.locator(".layers")).to_contain_text("derived")
    page.get_by_role("button", name="pos", exact=True).click()
    expect(page.locator("[aria-sort=ascending]")).to_have_text("pos")
    page.locator("tbody tr").first.press("Enter")
    track = page.get_by_alt_text(
        "Tracks of {chrom}:{pos}:{ref}>{alt}".format(**saved[0].to_dicts()[0])
    )
    assert track.evaluate("async image => (await image.decode(), image.naturalWidth)") > 0

    follow(page, "Chat")
    calls = [{"goal": "show_saved"}, {"action": "query_scores"}, {"gene": "DEMO1"}]
    model.script[:] = [*calls, {"action": "answer"}, {"answer": MARKUP}]
    ask(page, "What is saved for DEMO1?")
    expect(page.locator("blockquote .said")).to_have_text(MARKUP)
    expect(page.locator("blockquote .chip")).to_have_text("hypothesis")
    expect(page.get_by_text("Calls query_scores")).to_be_visible()

    follow(page, "Twins")
    page.get_by_label("Sample").select_option("B")
    expect(page.get_by_title("The twin of B").content_frame.locator("h1")).to_contain_text("B")

    for screen, words in {
        "Figures": "For tracks, open a row",
        "Models and resources": "ci-spliceai",
        "Ledger": "Verified. Ledger entries",
    }.items():
        follow(page, screen)
        expect(page.locator("main")).to_contain_text(words)
    lab.append("results/variants.tsv", "one more row\n")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("results/variants.tsv")
