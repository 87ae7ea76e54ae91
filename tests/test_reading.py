"""The one reader, on tables as they come back from Excel, R and pandas."""

import json

import pandas as pd
import pytest
from helpers import Scripted, knows, sit

import catwarp
from catwarp import CatwarpError, CatwarpWarning

DESIGN = "aha-goldstone-1"
CLEAN = """participant,phase,square_size,line_position,category,response,rt
007,training,3,7,A,B,1.25
007,training,2,6,B,B,0.5
007,test,1,1,,A,
NA,training,7,3,B,,
NA,test,8,2,,B,2.125
"""
SAVED_AS = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "a byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "trailing commas": lambda text: text.replace("\n", ",,\n"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n,,,,,,\n\n"),
    "a title": lambda text: "Study 4; spring, room 2\n\n" + text,
    "letter case and spaces": lambda text: (
        text.replace("square_size", " Square Size").replace("training", "Training ").replace(",B", ", b")
    ),
    "NA": lambda text: text.replace(",,", ",NA,").replace(",\n", ",NA\n"),
    "an index column": lambda text: "".join(f'"{n or ""}",{line}\n' for n, line in enumerate(text.splitlines())),
    "R's row names": lambda text: "".join(
        f"{n}," * bool(n) + line + ("NA" * line.endswith(",")) + "\n" for n, line in enumerate(text.splitlines())
    ),
    "no last line end": str.rstrip,
}


def read(tmp_path, text, name="t.csv"):
    (tmp_path / name).write_text(text, "utf-8", newline="")
    return catwarp.read_data(tmp_path / name, DESIGN).trials


def test_a_bare_table_is_completed(tmp_path):
    trials = read(tmp_path, CLEAN)
    assert list(trials.participant) == ["007"] * 3 + ["NA"] * 2
    assert list(trials.feedback) == ["A", "B", "", "B", ""]
    assert list(trials.item) == ["s3_7", "s2_6", "s1_1", "s7_3", "s8_2"]
    assert list(trials.correct.fillna(-1)) == [0, 1, -1, -1, -1]
    assert list(trials.rt.fillna(-1)) == [1.25, 0.5, -1, -1, 2.125]


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_resaved_table_reads_like_the_clean_one(tmp_path, way):
    pd.testing.assert_frame_equal(read(tmp_path, SAVED_AS[way](CLEAN)), read(tmp_path, CLEAN))


def test_a_workbook_and_a_dataframe_read_like_the_clean_table(tmp_path):
    clean = read(tmp_path, CLEAN)
    frame = pd.read_csv(tmp_path / "t.csv", keep_default_na=False, na_values=[""], dtype={"participant": str})
    frame.to_excel(tmp_path / "t.xlsx", startrow=2)
    for other in tmp_path / "t.xlsx", frame:
        pd.testing.assert_frame_equal(catwarp.read_data(other, DESIGN).trials, clean)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3,7", "9,7", "t.csv, row 2, column square_size: '9' is not a level"),
        ("B,0.5", "C,0.5", "row 3, column response: Unknown response 'C'"),
        ("0.5", "fast", "row 3, column rt: 'fast' is not a number"),
        ("0.5", '"1,500"', "row 3, column rt: the comma in '1,500' may mark thousands"),
        ("0.5", "0,5", "row 3: 8 cells under 7 headings"),
        ("0.5", "-0.5", "negative"),
        ("NA,test", "na,test", "may be one person"),
        ("007,test", "007,", "row 4, column phase: it is empty"),
        ("participant", "Subject ID", "row 5, column Subject ID: 'NA' may be a second person"),
        ("phase", "part", "has no column 'phase'"),
        ("category", "response", "two columns called 'response'"),
        (",B,2.125\n", "", "stops in mid-row"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named_with_its_place(tmp_path, old, new, message):
    with pytest.raises(CatwarpError, match=message):
        read(tmp_path, CLEAN.replace(old, new))


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(301_000_000)
    with pytest.raises(CatwarpError, match="limit of 300 MB"):
        catwarp.read_data(tmp_path / "big.csv", DESIGN)


def test_a_session_that_a_spreadsheet_mangled_keeps_its_id(tmp_path):
    table = sit(DESIGN, tmp_path, Scripted(knows(DESIGN)), "007").path
    pd.read_csv(table).to_csv(table, sep=";", decimal=",", index=False)
    with pytest.warns(CatwarpWarning, match="'7' is read as '007'"):
        assert set(catwarp.read_data(tmp_path).trials.participant) == {"007"}


def test_one_id_with_different_data_is_refused_and_a_copy_counts_once(tmp_path):
    for folder, seed in ("a", 1), ("copy", 1), ("b", 2):
        sit(DESIGN, tmp_path / folder, Scripted(knows(DESIGN)), seed=seed)
    assert len(catwarp.read_data([tmp_path / "a", tmp_path / "copy"]).trials) == 112
    with pytest.raises(CatwarpError, match="hold different data for p1"):
        catwarp.read_data(tmp_path)


def test_a_record_of_a_later_format_asks_for_an_upgrade(tmp_path):
    path = sit(DESIGN, tmp_path, Scripted(knows(DESIGN))).path.with_suffix(".json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    with pytest.raises(CatwarpError, match="Upgrade"):
        catwarp.read_data(tmp_path)
