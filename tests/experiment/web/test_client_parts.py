"""Parts of the client, run by themselves in Chromium: the protocol, key names, and places on JATOS."""

import base64
import io
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from catwarp.design.design import Design
from catwarp.design.items.item_set import NONE
from catwarp.design.materials import Materials, trials_of
from catwarp.design.presentation.keys import NAMED_KEYS, PUNCTUATION
from catwarp.design.protocol import COHORT_OF_ONE, Protocol
from catwarp.design.randomness import MAX_SEED
from catwarp.experiment.lab.lettering import lettering
from catwarp.experiment.web.pictures import Pictures
from catwarp.experiment.web.script import script_of

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("client")]

SIT = """
const [script, seed, responses, reloads, done] = arguments;
import("./protocol.js").then(({ Protocol, shapesOf, timingOf }) => {
  const seen = [];
  let protocol = new Protocol(script.stages, seed, []);
  for (let trial = protocol.trial; trial && seen.length <= responses.length; trial = protocol.trial) {
    const { stage, block, place, number, item, category, feedback } = trial;
    const words = shapesOf(trial, seed, script).map((word) => word.text);
    const where = [script.stages.indexOf(stage) + 1, block, place, number];
    seen.push([...where, item, category, feedback, words, timingOf(trial, seed)]);
    protocol.answer(responses[number - 1]);
    if (reloads.includes(number)) protocol = new Protocol(script.stages, seed, protocol.bookmark);
  }
  done(seen);
}).catch((error) => done(String(error)));
"""
NAME = """
const [events, keys, done] = arguments;
import("./key_names.js").then(({ nameAmong }) => {
  done(events.map(([key, code]) => nameAmong({ key, code }, keys) ?? null));
});
"""
# Everyone arrives at once, and a write fails unless it is the first since that person last read.
CROWD = """
const [wanted, claims, nPeople, done] = arguments;
const tickets = [...Array(99).keys()].map((seed) => ({ seed, tasks: [{}] }));
const cells = wanted.map((wanted, name) => ({ name, wanted, tickets, sessions: [1] }));
const realFetch = fetch;
window.fetch = async () => Response.json({ idle_minutes: 30, gaps: [], cells, stages: [] });
let version = 0;
window.jatos = { batchSession: { getAll: () => structuredClone(claims) } };
jatos.batchSession.set = async (name, claim) => {
  const read = version;
  await new Promise((resolve) => setTimeout(resolve, 5));
  if (read !== version) throw new Error("stale");
  version += 1;
  claims[name] = claim;
};
import("./jatos_host.js").then(async ({ JatosHost }) => {
  const arrive = (n) => new JatosHost().join({ arrival: { id: `person ${n}`, token: `${n}`, practice: null } }).then(
    ({ place }) => [place.cell, place.seed],
    (error) => error.message,
  );
  const places = await Promise.all([...Array(nPeople).keys()].map(arrive));
  window.fetch = realFetch;
  done(places);
});
"""
# Words and pictures are painted in black on white, and come back as rows of ink from 0 to 255.
PAINT = """
const [shape, is_right_to_left, done] = arguments;
// Like Firefox, this skips pixels if it shrinks an image by more than half.
window.realDrawImage ??= CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (image, left, top, width, height) {
  this.imageSmoothingEnabled = image.width <= 2 * width;
  realDrawImage.call(this, image, left, top, width, height);
};
import("./painter.js").then(async ({ Painter }) => {
  const painter = new Painter();
  await painter.prepare({ items: [[shape]], is_right_to_left });
  const canvas = Object.assign(document.createElement("canvas"), { width: 200, height: 60 });
  painter.paint(canvas, [{ shapes: [shape], spot: [0, 0, 1] }], 1, { ink: [0, 0, 0], background: [1, 1, 1] });
  const { data } = canvas.getContext("2d").getImageData(0, 0, 200, 60);
  done([...Array(200 * 60).keys()].map((pixel) => (data[4 * pixel + 3] * (255 - data[4 * pixel])) / 255));
}).catch((error) => done(String(error)));
"""


@st.composite
def designs(draw):
    categories = list("ABCD"[: draw(st.integers(2, 4))])
    items = []
    for number in range(1, draw(st.integers(len(categories), 9)) + 1):
        item = {"levels": [number >> bit & 1 for bit in range(4)]}
        if number <= len(categories) or draw(st.booleans()):
            item |= {"category": categories[number % len(categories)], "frequency": draw(st.integers(1, 3))}
            if draw(st.integers(0, 4)) == 0:
                other = draw(st.sampled_from([each for each in categories if each != item["category"]]))
                item["feedback"] = {item["category"]: 0.7, other: 0.3}
        items.append(item)
    frequencies = [item["frequency"] for item in items if "frequency" in item]
    sizes = {
        "training": sum(frequencies),
        "observation": sum(frequencies),
        "typicality": len(frequencies),
        "test": len(items),
    }
    content = {
        "name": "random",
        "categories": categories,
        "dimensions": [{"name": f"cue{bit}", "levels": [0, 1], "feature": "cue"} for bit in range(4)],
        "items": items,
        "stimuli": {"shuffle_words": draw(st.booleans()), "shuffle_lines": draw(st.booleans())},
        "timing": {"fixation": 0.3, "deadline": 2, "jitter": {"blank": 0.2, "fixation": 0.1}},
        "phases": draw(st.lists(phases(sizes), min_size=1, max_size=4)),
    }
    return Design.parse(content, "A random design")


@st.composite
def phases(draw, sizes):
    kind = draw(st.sampled_from(["training", "training", "training", "test", "observation", "typicality"]))
    blocks = draw(st.integers(1, 6))
    phase = {"kind": kind, "blocks": blocks, "shuffles": draw(st.integers(1, 2))}
    phase["order"] = draw(st.sampled_from(["random", "by category", "as listed"]))
    if draw(st.integers(0, 3)) == 0:
        phase |= {
            "split_items": True,
            "shuffles": 1,
            "blocks": math.gcd(6, sizes[kind]),
        }
    elif kind == "training" and draw(st.integers(0, 3)):
        phase["criterion"] = {
            "blocks": draw(st.integers(1, min(3, blocks))),
            "accuracy": draw(st.sampled_from([0.5, 2 / 3, 0.75, 0.8, 1.0])),
            "consecutive": draw(st.booleans()),
        }
    if kind == "training" and draw(st.booleans()):
        phase |= {"relabel": {"A": "B", "B": "A"}, "timing": {"feedback_delay": 0.5, "jitter": {"feedback_delay": 0.4}}}
    return phase


@settings(max_examples=400)
@given(
    designs(),
    st.integers(0, MAX_SEED),
    st.sampled_from([0.3, 0.7, 0.85, 1.0]),
    st.lists(st.integers(1, 60), max_size=8),
)
def test_the_client_shows_pythons_trials_whatever_the_design_the_answers_and_the_reloads(
    run_in_client, design, seed, skill, reloads
):
    rng = np.random.default_rng(seed)
    materials = Materials(design, seed)
    protocol = Protocol(design, seed, COHORT_OF_ONE)
    expected, responses = [], []
    for block in protocol.blocks():
        for trial in trials_of(block):
            timing = materials.jittered(design.timing_in(trial.phase), trial.number)
            words = list(materials.look(trial.item, trial.number).words)
            place = [block.stage, block.place, trial.place, trial.number]
            seconds = {part: value for part, value in timing if part != "jitter"}
            expected.append([*place, trial.item, trial.category, trial.feedback, words, pytest.approx(seconds)])
            guess = int(rng.integers(NONE, len(design.categories)))
            responses.append(trial.category if rng.random() < skill else guess)
        protocol.answer(np.array([responses[-block.items.shape[1] :]]))
    assert run_in_client(SIT, script_of(design, seed, Pictures()), seed, responses, reloads) == expected


def test_every_key_that_a_design_can_name_has_that_name_in_the_browser(run_in_client):
    events = {name: [character, ""] for name, character in PUNCTUATION.items()}
    events |= {side: [f"Arrow{side.title()}"] * 2 for side in ("left", "right", "up", "down")}
    plain = ["Tab", "Backspace", "Home", "End", "Insert", "Delete", "PageUp", "PageDown"]
    events |= {name.lower(): [name, name] for name in plain}
    events |= {f"f{number}": [f"F{number}"] * 2 for number in range(1, 13)}
    events |= {"space": [" ", "Space"], "return": ["Enter", "NumpadEnter"]}
    events |= {"lshift": ["Shift", "ShiftLeft"], "rshift": ["Shift", "ShiftRight"]}
    events |= {"lctrl": ["Control", "ControlLeft"], "rctrl": ["Control", "ControlRight"]}
    assert set(events) == NAMED_KEYS
    assert run_in_client(NAME, list(events.values()), list(events)) == list(events)


def test_a_key_is_its_label_or_else_the_us_key_in_its_place(run_in_client):
    caps_lock, german_y, german_z = ["Y", "KeyY"], ["y", "KeyZ"], ["z", "KeyY"]
    russian_y, french_1, pad_1 = ["н", "KeyY"], ["&", "Digit1"], ["End", "Numpad1"]
    events = [caps_lock, german_y, german_z, russian_y, french_1, pad_1, ["ж", "Semicolon"]]
    assert run_in_client(NAME, events, ["y", "1", "ж"]) == ["y", "y", None, "y", "1", "1", "ж"]


def test_a_crowd_on_jatos_fills_the_cells_evenly_and_replaces_those_who_have_gone(run_in_client):
    finished, gone = {"cell": 0, "until": 9e15}, {"cell": 1, "until": 1}
    claims = {"a": finished, "b": finished, "c": gone, "d": gone}
    places = run_in_client(CROWD, [5, 5, 5], claims, 7)
    assert sorted(cell for cell, _ in places) == [0, 1, 1, 1, 2, 2, 2]
    assert len(set(map(tuple, places))) == 7  # nobody shares a seed
    assert max(seed for _, seed in places) > 4  # and the seeds do not show who came first
    assert run_in_client(CROWD, [5, 5, 5], claims, 16).count("full") == 3


@pytest.mark.parametrize(
    ("word", "design_runs_from_the_right", "side"),
    [
        ("יייי!", True, "left"),
        ("יייי!", False, "left"),
        ("יייי H", False, "left"),
        ("H יייי", True, "right"),
        ("H יייי", False, "left"),
        ("mmmm!", True, "right"),
    ],
)
def test_a_word_runs_in_its_own_direction_as_in_the_window(run_in_client, word, design_runs_from_the_right, side):
    """Of these letters, only H and ! are tall."""

    def side_of_the_tallest(ink):
        columns = np.flatnonzero(ink.any(axis=0))
        top_row = ink[np.flatnonzero(ink.any(axis=1))[0]]
        return "left" if np.flatnonzero(top_row).mean() < (columns[0] + columns[-1]) / 2 else "right"

    shape = {"shape": "word", "text": word, "x": 0, "y": 0, "height": 30}
    in_browser = np.reshape(run_in_client(PAINT, shape, design_runs_from_the_right), (60, 200))
    in_window = lettering(word, "DejaVu Sans", 30, 200, design_runs_from_the_right)
    assert (side_of_the_tallest(in_browser > 128), side_of_the_tallest(in_window > 128)) == (side, side)


def test_fine_lines_in_a_picture_blend_where_the_browser_would_skip_pixels(run_in_client):
    file = io.BytesIO()
    Image.fromarray(np.tile(np.uint8([0, 255, 255, 255]), (500, 125))).save(file, "png")
    link = "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
    ink = np.reshape(run_in_client(PAINT, {"shape": "picture", "file": link, "longer_side": 48}, False), (60, 200))
    assert ink[10:50, 80:120] == pytest.approx(255 / 4, abs=12)
