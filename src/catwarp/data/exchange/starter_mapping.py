"""A mapping to edit, which lists what a sample file holds."""

import json
from pathlib import Path

import pandas as pd

from catwarp.data.exchange.mapping import Columns, original_files
from catwarp.plumbing.column_names import normalised
from catwarp.plumbing.files import PathLike, Paths, write_new
from catwarp.plumbing.table_reading import read_table

MAX_VALUES_SHOWN = 10
STARTER = """\
# How to read these files. Remove the # before each line that you need, and put their names in.
# The sample has {rows} rows. Its columns, with their most frequent values:
{listing}
format = 1
source = "human"  # or the name of whatever simulated the data
# design = "aha-goldstone-1"  # a name or a path; without it, a design is derived from the data
# header = ["phase", "size", "key"]  # only for files that have none
# encoding = "utf-16"  # if not UTF-8
# pattern = "*.txt"  # the files to take from a folder, if not .csv, .tsv and .xlsx
{by_name}participant_in_name = "{{id}}"  # if no column has the ID; as in "sub_{{id}}_*"
# stimulus_table = "stimuli.csv"  # its first column names the items, and its others join the data
# rt_unit = "ms"
# phase = "training"  # if all rows are of one phase
# phase_if_filled = {{ training = "train_loop.thisN", test = "test_loop.thisN" }}
# keep = {{ trial_type = ["stimulus"] }}  # other rows are set aside
# add_to_levels = {{ square_size = 1 }}  # for levels counted from 0

[columns]  # ours = "theirs"; or ["one", "another"] if each row fills one of them
{columns}

[dimensions]  # the design's name = "their column"
# square_size = "size"

[values]  # "theirs" = "ours"; "" is none, and "*" is every other value
# phase = {{ learn = "training", transfer = "test", practice = "" }}
# response = {{ f = "A", j = "B", "*" = "" }}
# category = {{ 1 = "A", 2 = "B" }}
"""


def start_mapping(files: Paths, mapping: PathLike, *, encoding: str = "utf-8-sig") -> Path:
    """Write a mapping to edit, which lists the columns and values of a sample file.

    Args:
        files: Another program's file, or a folder of them. The first is the sample.
        mapping: The TOML file to write. It must not exist yet.
        encoding: The sample's encoding, such as "utf-16".

    Returns:
        The path of the mapping.

    Example:
        >>> catwarp.start_mapping("raw", "mapping.toml")  # doctest: +SKIP
    """
    table = read_table(original_files(files)[0], (), encoding=encoding)
    their_spelling = {normalised(name): name for name in table}
    text = STARTER.format(
        rows=len(table),
        listing="\n".join(_listing(table[name]) for name in table),
        by_name="# " if "participant" in their_spelling else "",
        columns="\n".join(_column_line(ours, their_spelling.get(ours)) for ours in Columns.model_fields),
    )
    if encoding != "utf-8-sig":
        text = text.replace('# encoding = "utf-16"', f"encoding = {_quoted(encoding)}")
    return write_new(mapping, text)


def _listing(column: pd.Series) -> str:
    values = column.value_counts().index
    shown = [_quoted(value[:30]) for value in values[:MAX_VALUES_SHOWN]]
    if len(values) > len(shown):
        shown.append(f"… ({len(values)} in all)")
    return f"#   {_quoted(str(column.name))}: {', '.join(shown)}"


def _column_line(ours: str, theirs: str | None) -> str:
    return f'# {ours} = ""' if theirs is None else f"{ours} = {_quoted(theirs)}"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
