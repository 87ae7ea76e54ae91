"""Each command's page beside what it printed, and in Chromium. All participants are simulated."""

import io
import re
from contextlib import redirect_stderr, redirect_stdout
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from browsing import PHONE
from helpers import (
    COIN,
    EVERYTHING,
    KEYS_FOR_EVERYTHING,
    answering,
    design_from,
    design_of,
    sit,
    tosses,
    words_of,
)

import catwarp
from catwarp.cli import main
from catwarp.design.design_file import TEMPLATES, as_toml
from catwarp.pages.charts.chart import Chart, Line
from catwarp.pages.figures import rendering
from catwarp.pages.figures.style import WIDE

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("pages")]

FIXED = "-p bias=0.5,0.5 -p c=10 --runs 1"
COMMANDS = {
    "report": "report five-four.csv -m gcm -m prototype -p gcm:c=900",
    "report on a grid": "report squares -m gcm-nw -m gcm-isw",
    "report on gratings": "report gratings -m gcm",
    "report with a formula": "report groups.csv --formula accuracy~condition*span --smallest-effect accuracy=0.1",
    "fit": "fit coins -m gcm-nw -m prototype -p c=1 --folds 2 --intervals --pooled",
    "fit one": "fit coins -m gcm-nw",
    "infer": "infer coins -m gcm-nw -m prototype -p c=1",
    "counts": f"fit published --to counts -m gcm-nw -m prototype {FIXED} -p w=0.5,0.5 --design aha-goldstone-1",
    "curves": f"fit curve.csv --to curves -m gcm-nw {FIXED}",
    "recover": "recover coin.toml -m gcm-nw -m prototype -p c=1 -p w=1 -n 3",
    "power": "power coin.toml -m gcm-nw --rival prototype -p c=1 -n 3 --largest 10",
    "power for an effect": "power study.toml -m gcm --effect b:c=0.1 --formula accuracy~condition -n 16 --largest 12",
    "search": "search aha-goldstone-1 -m gcm-nw -m gcm-isw --steps 1 --starts 1 --runs 2",
    "bounds": "bounds gratings -n 3",
    "effects": "effects -m gcm -m exit --effect blocking --effect six-types --runs 10",
    "contest": "contest PUBLIC -m gcm -m rescorla-wagner --runs 10",
    "replicate": "replicate --runs 1",
    "decompose": "decompose --figure 1",
    "decompose a design": "decompose --design aha-goldstone-1 --category A --gamma 2",
    "preview": "designs aha-goldstone-1 --preview",
    "preview gratings": "designs ashby-integration --preview",
    "preview cues": "designs inverse-base-rate --preview",
    "preview dots": "designs posner-keele --preview",
}
SCROLL_RIGHT = """const box = arguments[0]; box.scrollLeft = 1e5
    return [box.scrollLeft, box.querySelector('td').getBoundingClientRect().left]"""
TWO_COLUMNS = 183 / 25.4 * 72  # points
ITEM_NAME = r"\b(s\d+|drawn|old|prototype|low|high)(_\w+)+"  # as in the tables


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "coin.toml").write_text(as_toml(COIN))
    conditions = '[{ name = "a", design = "medin-schaffer-5-4" }, { name = "b", design = "medin-schaffer-5-4" }]'
    (folder / "study.toml").write_text(f"seed = 1\nparticipants = 10\nconditions = {conditions}")
    curve = pd.DataFrame({"design": "shj-1", "block": [1, 2], "error": [0.4, 0.2], "source": "made up"})
    curve.to_csv(folder / "curve.csv", index=False)
    for name, design in ("coins", COIN), ("gratings", "ashby-integration"), ("squares", "aha-goldstone-1"):
        catwarp.simulate_participants(design, "gcm-nw", n=2, seed=1, out=folder / name)
    trials = catwarp.simulate_participants("medin-schaffer-5-4", "gcm", n=2, seed=1).trials
    conditions = trials.participant.map({"sim1-1": "easy", "sim1-2": "Easy"})
    trials.assign(condition=conditions).to_csv(folder / "five-four.csv", index=False)
    trials = catwarp.simulate_participants("shj-2", "alcove", n=10, seed=1).trials
    numbers = pd.factorize(trials.participant)[0]
    trials.assign(condition=np.where(numbers % 2, "slow", "fast"), span=numbers).to_csv(
        folder / "groups.csv", index=False
    )
    return folder


@pytest.fixture(scope="module", params=COMMANDS)
def page(request, inputs, tmp_path_factory):
    """What a command printed, wrote and drew. Each command is run once for all the tests."""
    folder = tmp_path_factory.mktemp("page")
    words = COMMANDS[request.param].split()
    if "PUBLIC" in words:
        words[1] = str(request.getfixturevalue("public_data"))
    drawings, printed, errors = [], io.StringIO(), io.StringIO()

    def render(draw, with_pdf):
        drawings.append(draw(WIDE))
        return rendering.render(lambda width: drawings[-1] if width == WIDE else draw(width), with_pdf)

    with pytest.MonkeyPatch.context() as patch, redirect_stdout(printed), redirect_stderr(errors):
        patch.chdir(inputs)
        patch.setattr("catwarp.pages.page.render", render)
        with pytest.raises(SystemExit) as stop:
            main([*words, *([] if "--preview" in words else ["--out"]), str(folder)])
    assert stop.value.code == 0, errors.getvalue()
    before, _, _ = printed.getvalue().partition("\n\nWrote ")
    return SimpleNamespace(
        name=request.param,
        folder=folder,
        html=(folder / "report.html").read_text("utf-8"),
        answer=before.removeprefix("\n") if before.startswith("\n") else before.partition("\n\n")[2],
        warnings=[line.removeprefix("Note: ") for line in errors.getvalue().splitlines() if line.startswith("Note: ")],
        charts=[each for each in drawings if isinstance(each, Chart)],
    )


def test_a_page_opens_with_what_the_command_printed_and_has_all_its_warnings(page, browser):
    assert len(page.answer) > 100
    browser.assert_readable(page)
    assert [warning for warning in page.warnings if warning not in words_of(page)] == []
    assert page.warnings or page.name not in ("report", "fit", "counts", "recover", "power")


def test_every_figure_can_go_into_a_journal_as_it_is(page):
    files = sorted(page.folder.glob("figures/*.pdf"))
    assert files
    for file in files:
        svg = file.with_suffix(".svg").read_text("utf-8")
        width = re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", file.read_bytes())[1]
        assert float(width) <= TWO_COLUMNS, file.name
        assert min(map(float, re.findall(r"font(?:-size)?:[^;]*?([\d.]+)px", svg))) >= 7 - 1e-6, file.name
        has_pixels = "<image" in svg or b"/Subtype /Image" in file.read_bytes()
        assert has_pixels == ((page.name, file.stem) == ("preview gratings", "stimuli"))
        text = re.sub(ITEM_NAME, "", " ".join(re.findall(r">([^<]+)</text>", svg)))
        assert not re.findall(r"\S*(?:_|…|\.\.\.)\S*", text), file.name

    for chart in page.charts:
        panels = [panel for panel, _ in chart.panels]
        for axis in (axis for panel in panels for axis in (panel.x, panel.y)):
            has_numbers = any(re.fullmatch(r"−?[\d.]+", text) for _, text in axis.ticks)
            assert axis.label or not has_numbers, [panel.title for panel in panels]
        lines = [
            [mark for mark in each.marks if isinstance(mark, Line) and np.isfinite(mark.x).any()] for each in panels
        ]
        if any(len({(line.colour, line.marker, line.dashes) for line in own}) > 1 for own in lines):
            assert sum(map(len, chart.legend.columns)) > 1


def test_the_methods_are_on_the_page_and_in_a_file_and_list_just_the_works_that_they_cite(page):
    text, _, references = (page.folder / "methods.txt").read_text("utf-8").partition("\n\nReferences\n\n")
    assert " ".join(f"{text} References {references}".split()) in words_of(page)
    assert catwarp.__version__ in text or page.name.startswith("preview")
    listed = re.findall(r"^(\w+).*?\((\d{4}|n\.d\.)\)", references, re.MULTILINE)
    others = r"(?:(?:, | & )[A-Z]\w+)*(?: et al\.)?"
    cited = set(re.findall(rf"([A-Z]\w+){others}(?: \(|, )(\d{{4}}|n\.d\.)[);]", text))
    assert sorted(listed) == sorted(cited) and "Complete this" not in references


def test_each_file_that_a_page_names_is_a_link_to_it(page):
    links = set(re.findall(r'href="([^#"]+)"', page.html))
    assert "methods.txt" in links and all((page.folder / link).is_file() for link in links)
    assert {f"figures/{file.name}" for file in page.folder.glob("figures/*")} <= links
    unlinked = words_of(SimpleNamespace(html=re.sub("<a .*?</a>", "", page.html)))
    assert [name for name in re.findall(r"\w+\.(?:csv|toml)", unlinked) if (page.folder / name).exists()] == []


def test_a_page_that_was_not_saved_has_no_links_and_a_users_text_is_never_one(tmp_path):
    data = tosses(("items.csv", "<a href='items.csv'>", 3, 1), ("q", "see items.csv", 2, 2))
    assert 'class="file"' not in catwarp.report(data).html
    saved = catwarp.report(data, out=tmp_path).html
    assert 'href="items.csv"' in saved and "<a href='" not in saved and "<bdi>items.csv</bdi>" in saved
    assert "see <a" not in saved


def test_a_table_of_many_long_columns_stays_one_with_its_first_column_in_view_and_is_whole_on_paper(browser):
    names = [f"a_rather_long_dimension_{number}" for number in range(12)]
    items = {tuple(100 * k + number + 0.25 for number in range(12)): category for k, category in enumerate("AB")}
    design = design_of(items).changed(dimensions=[{"name": name} for name in names])
    trials = catwarp.simulate_participants(design.changed(name="wide"), "gcm", {"c": 0.1}, n=2, seed=1).trials
    assert "111.25" in browser.assert_readable(catwarp.report(trials, design=design.changed(name="wide")))
    browser.open(browser.folder / "report.html", PHONE)
    browser.unfold()
    (table,) = browser.driver.find_elements("xpath", "//div[table//th[starts-with(., 'a_rather')]]")
    scrolled, first_cell = browser.driver.execute_script(SCROLL_RIGHT, table)
    assert scrolled > 500 and 0 <= first_cell < 20


def test_three_categories_and_interim_tests_are_readable(browser):
    design = catwarp.load_design(TEMPLATES / "design.toml")
    trials = catwarp.simulate_participants(design, "gcm", n=1, seed=1).trials
    report = catwarp.report(trials, design=design)
    browser.assert_readable(report)
    assert "interval" not in words_of(report)  # one participant has none


@pytest.mark.filterwarnings("ignore::catwarp.CatwarpWarning")
def test_a_report_on_every_kind_of_phase_is_readable_and_its_methods_have_the_timeline(browser, tmp_path):
    design = design_from(EVERYTHING, tmp_path)
    for number, keys in enumerate(KEYS_FOR_EVERYTHING):
        sit(design, tmp_path / "data", answering(keys), f"p{number}", seed=number)
    report = catwarp.report(tmp_path / "data", "gcm")
    browser.assert_readable(report)
    words = words_of(report)
    assert "a fixation cross for 0.3 to 0.4 s" in words and "a blank delay of 0.5 s" in words
    assert "The deadline was 2 s" in words and "A became B and B became A" in words
