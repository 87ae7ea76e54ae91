"""Turns other programs' files into a trial table, and accounts for every row. The originals are only read."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from catwarp.data.exchange.derived_design import derive_design
from catwarp.data.exchange.mapping import ImportMapping, load_mapping, original_files
from catwarp.data.exchange.translation import read_stimulus_table, translate
from catwarp.data.records import ImportRecord
from catwarp.data.trial_table import checked_trials, complete_columns, correctness
from catwarp.design.design import Design
from catwarp.design.design_file import as_toml, design_beside
from catwarp.design.items import NONE
from catwarp.errors import CatwarpError, unknown
from catwarp.plumbing.cells import choices, refuse
from catwarp.plumbing.files import PathLike, Paths, checksum
from catwarp.plumbing.output import Output, optional_output, results_in
from catwarp.plumbing.progress import with_progress

FILES = ("trials.csv", "trials.json", "design.toml", "rows.csv")


@dataclass(frozen=True)
class ImportResult:
    """What `import_data` made of another program's files.

    Attributes:
        trials: The trial table.
        design: The design that the mapping names, or else the one that the trials imply.
        rows: The `outcome` and its `reason`, for every `row` of every `file`.
        summary: How many rows were read, and how many had each outcome.
    """

    trials: pd.DataFrame
    design: Design
    rows: pd.DataFrame

    @property
    def summary(self) -> pd.DataFrame:
        read = pd.DataFrame([{"outcome": "read", "reason": "", "rows": len(self.rows)}])
        by_outcome = self.rows.groupby(["outcome", "reason"]).size().rename("rows").reset_index()
        return pd.concat([read, by_outcome], ignore_index=True)


def import_data(files: Paths, mapping: PathLike, *, out: PathLike | None = None) -> ImportResult:
    """Turn another program's files into a trial table. The originals are only read.

    Args:
        files: A file, a folder of them, or a list of either.
        mapping: The TOML file that says what their columns mean. `start_mapping` writes one to edit.
        out: A folder for the trial table, its design and the account of every row. Without it, nothing is written.

    Returns:
        The `trials`, their `design`, the fate of all `rows`, and a `summary` of that.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("theirs.csv").write_text("subject,picture,answer\\n1,s3_7,A\\n1,s2_6,B\\n")
        >>> _ = Path("mapping.toml").write_text('''
        ... source = "made up"
        ... design = "aha-goldstone-1"
        ... phase = "training"
        ... columns = { participant = "subject", item = "picture", response = "answer" }
        ... ''')
        >>> list(catwarp.import_data("theirs.csv", "mapping.toml").trials["square_size"])
        [3, 2]
    """
    settings = load_mapping(mapping)
    with optional_output(out, "import", *FILES) as output:
        paths = [path for path in original_files(files, settings.pattern) if _has_trials(path, settings)]
        result = _imported(paths, settings, mapping)
        if output:
            _save(result, paths, settings, output)
    return result


def _has_trials(path: Path, mapping: ImportMapping) -> bool:
    is_stimulus_table = path.resolve() == (mapping.folder / mapping.stimulus_table).resolve()
    return not is_stimulus_table and results_in(path.parent).get(path.name) != "import"


def _imported(paths: list[Path], mapping: ImportMapping, mapping_path: PathLike) -> ImportResult:
    stimuli = read_stimulus_table(mapping)
    translations = [translate(path, mapping, stimuli) for path in with_progress(paths, len(paths), "Importing")]
    if all(translation.trials.empty for translation in translations):
        raise CatwarpError(
            f"No row is a trial under {mapping_path}. Check `keep`, and the columns of the phase and the stimulus."
        )
    rows = pd.concat([translation.trials for translation in translations])
    account = pd.concat([translation.account for translation in translations])
    _refuse_split_participants(rows)

    design = _design_of(rows, mapping, mapping_path)
    if mapping.dimensions:  # the levels say which item it is, and their name for it is kept beside ours
        rows = rows.rename(columns={"item": "stimulus"})
    rows = complete_columns(rows, design, Path(mapping_path))
    if "response" not in rows:
        rows["response"] = _responses_from_accuracy(rows, design)
    is_unanswered = choices(rows["response"], design.categories) == NONE
    account.loc[rows.index[is_unanswered], "reason"] = "no response"
    trials = checked_trials(rows, design).reset_index(drop=True)
    return ImportResult(trials, design, account.rename_axis(["file", "row"]).reset_index())


def _refuse_split_participants(rows: pd.DataFrame) -> None:
    file = pd.Series(rows.index.get_level_values(0), rows.index)
    first_file = file.groupby(rows["participant"]).transform("first")
    problem = "{value} is also in an earlier file. Join the two files, or leave one out."
    refuse(rows["participant"], file != first_file, problem)


def _design_of(rows: pd.DataFrame, mapping: ImportMapping, mapping_path: PathLike) -> Design:
    if not mapping.design:
        return derive_design(rows, mapping.name, list(mapping.dimensions))
    design = design_beside(mapping.design, mapping.folder)
    for name in mapping.dimensions:
        if name not in design.dimension_names:
            raise CatwarpError(f"{mapping_path}: {unknown('dimension', name, design.dimension_names)}")
    return design


def _responses_from_accuracy(rows: pd.DataFrame, design: Design) -> pd.Series:
    correct = correctness(rows["correct"])
    category = choices(rows["category"], design.categories)
    if len(design.categories) > 2:
        problem = "with more than two categories, an error does not tell the response. Map `response`."
        refuse(rows["correct"], correct == 0, problem)
    chosen = np.where(correct == 1, category, 1 - category)
    chosen[(correct == NONE) | (category == NONE)] = NONE
    return pd.Series(design.category_names(chosen), rows.index, object)


def _save(result: ImportResult, paths: list[Path], mapping: ImportMapping, output: Output) -> None:
    record = ImportRecord.new(
        result.design,
        source=mapping.source,
        mapping=mapping.model_dump(mode="json"),
        originals={path.name: checksum(path.read_bytes()) for path in paths},
    )
    output.table("trials.csv", result.trials)
    output.text("trials.json", record.as_json())
    output.text("design.toml", as_toml(result.design))
    output.table("rows.csv", result.rows)
    output.publish()
