"""The values of a formula's variables, from the participants' table, the trials and a file of people."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from catwarp.data.dataset import Data
from catwarp.data.exclusions import EXCLUSION_COLUMNS
from catwarp.data.sequences.pieces import piece_of
from catwarp.data.sequences.sequence import TrialSequence
from catwarp.design.columns import COLUMNS, IMPORTED_COLUMNS, OPTIONAL_COLUMNS
from catwarp.errors import CatwarpError, unknown
from catwarp.files.tables import cells
from catwarp.files.tables.column_names import normalised, respelt
from catwarp.files.tables.reading import from_frame
from catwarp.formulas.formula import Variable
from catwarp.formulas.people_file import People, read_people
from catwarp.wording import counted, in_natural_order, joined

PARTS_OF_A_SESSION = ("session", "phase", "stage", "block")
MAX_LEVELS = 50
CODES_FOR_MISSING = (-9, -99, -999, -9999, 999, 9999)
FAR_OUT = 6  # standard deviations of everyone else


class Variables(NamedTuple):
    """A formula's variables for each sequence. A sequence in which one changes is cut into a piece for each value."""

    sequences: list[TrialSequence]  # a piece's condition is called like "control & session 2"
    table: pd.DataFrame  # a row for each, and a column for each `str(variable)`. Factors are categorical
    conditions: list[str]  # that each had in the data
    skipped: pd.DataFrame  # those who lack a value, as rows of exclusions.csv

    @property
    def notes(self) -> list[str]:
        left_out = [
            f"{joined(in_natural_order(set(own)), 20)}: left out for having {reason}."
            for reason, own in self.skipped.groupby("reason")["participant"]
        ]
        return [*left_out, *self._unusual_values()]

    def _unusual_values(self) -> Iterator[str]:
        """Name a level that only one person has, and a covariate's value that lies far out. Either may be a slip."""
        who = pd.Series([sequence.participant for sequence in self.sequences])
        for name, own in self.table.items():
            if isinstance(own.dtype, pd.CategoricalDtype):
                people = who.groupby(own, observed=True).unique()
                alone = people[people.map(len) == 1]
                if len(alone) == 1 and len(people) > 2:
                    yield f"Only {alone.iloc[0][0]} has {name} “{alone.index[0]}”. Check its spelling."
            elif _is_far_out(value := own[(own - own.median()).abs().idxmax()], own.to_numpy()):
                yield (
                    f"{joined(who[own == value].unique(), 8)}: {name} is {value:g}, which is so far from everyone"
                    " else's that it may decide the result. Check it."
                )


def variables_of(
    data: Data, sequences: Sequence[TrialSequence], variables: Sequence[Variable], people: People | None, skips: bool
) -> Variables:
    """Find the variables for some of the data's sequences. Anyone who lacks one is refused, unless `skips`."""
    variables = with_factors(variables, {name for task in data.tasks.values() for name in task.factors})
    names = [variable.name for variable in variables]
    pieces, places, text = _as_text(data, sequences, names, people)
    lacks = pd.DataFrame({name: cells.is_missing(own, cells.MISSING_NAME) for name, own in text.items()}, places)
    kept = np.flatnonzero(~lacks.any(axis=1))
    skipped = _incomplete(pieces, lacks)
    if len(skipped) and not (skips and len(kept)):
        reason, who = next(iter(skipped.groupby("reason")["participant"]))
        raise CatwarpError(
            f"There is {reason} for {counted(who.nunique(), 'participant')}: {joined(in_natural_order(set(who)), 8)}."
            " Give the values in a --people file, or add --skip-incomplete to analyse the others."
        )
    table = pd.DataFrame({str(each): typed(each, text[each.name].iloc[kept]) for each in variables}, range(len(kept)))
    return Variables([pieces[row] for row in kept], table, [sequences[places[row]].condition for row in kept], skipped)


def with_factors(variables: Sequence[Variable], factors: Iterable[str]) -> list[Variable]:
    """Mark a study's factors as such, or levels like 2, 4 and 8 would be taken for a covariate."""
    names = set(map(normalised, factors))
    return [
        each._replace(function="factor") if normalised(each.name) in names and not each.function else each
        for each in variables
    ]


def with_names_as_typed(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Spell the columns as a formula does. An exact name goes first, since a factor Hand is not a question hand."""
    return respelt(table, [name for name in names if name not in table])


def _as_text(
    data: Data, sequences: Sequence[TrialSequence], names: Sequence[str], people: People | None
) -> tuple[list[TrialSequence], list[int], dict[str, pd.Series]]:
    """The pieces, the sequence that each is from, and each variable's cells for them."""
    of_trials = _of_trials(data, names)
    who = _of_sequences(data, sequences, of_trials)
    of_sequences = with_names_as_typed(who, names)
    given = pd.DataFrame() if people is None else read_people(people, names, who)
    known = [name for name in dict.fromkeys([*of_sequences, *given, *of_trials]) if name != "participant"]
    for name in names:
        if name not in known:
            raise CatwarpError(f"{unknown('variable', name, known)} For anything else, give a table with --people.")
    only_in_trials = [name for name in names if name in of_trials and name not in of_sequences]
    pieces, places, changing = _pieces(sequences, of_trials[only_in_trials])
    in_data = dict(of_sequences.iloc[places].items()) | dict(changing.items())
    text = {}
    for name in names:
        if name in given and name in in_data:
            text[name] = _combined(in_data[name], given[name].iloc[places], who["participant"].iloc[places])
        else:
            text[name] = given[name].iloc[places] if name in given else in_data[name]
    return pieces, places, text


def _of_trials(data: Data, names: Sequence[str]) -> pd.DataFrame:
    """The trial table's columns that can be variables. Those of stimuli and of responses cannot."""
    standard = {*COLUMNS, *OPTIONAL_COLUMNS, *IMPORTED_COLUMNS} - set(PARTS_OF_A_SESSION)
    dimensions = {name for design in data.designs.values() for name in design.dimension_names}
    own = [name for name in data.trials if name not in standard | dimensions and not name.startswith("p_")]
    return respelt(data.trials[own], names)


def _of_sequences(data: Data, sequences: Sequence[TrialSequence], of_trials: pd.DataFrame) -> pd.DataFrame:
    """Each sequence's row of the participants' table, as text."""
    row_of = {(each.key, each.condition): row for row, each in enumerate(data.sequences)}
    own = data.participants.iloc[[row_of[each.key, each.condition] for each in sequences]]
    has_positions = "position" in map(normalised, [*own, *of_trials])
    if not has_positions and len({each.key for each in data.sequences}) < len(data.sequences):
        own = own.assign(position=_positions(data.sequences))  # in a table with several conditions of a person
    return from_frame(own, [])


def _positions(sequences: Sequence[TrialSequence]) -> pd.Series:
    first_trials = pd.Series([each.first_trial for each in sequences])
    return first_trials.groupby([str(each.key) for each in sequences]).rank().astype(int)


def _combined(own: pd.Series, given: pd.Series, participants: pd.Series) -> pd.Series:
    """The file may fill the gaps in the data's values, or give them other names, but not group people otherwise."""
    both = pd.DataFrame({"own": _comparable(own), "given": _comparable(given)}, participants)
    both = both[~both.isin(cells.MISSING_NAME).any(axis=1)].drop_duplicates()
    if both["own"].equals(both["given"]):
        is_absent = cells.is_missing(given, cells.MISSING_NAME)
        return pd.concat([given, own]).iloc[np.arange(len(given)) + len(given) * is_absent]
    contradicts = both["own"].duplicated() | both["given"].duplicated()
    if both["own"].nunique() > 1 and contradicts.any():
        raise CatwarpError(
            f"The data and the --people file both have {own.name}, and they disagree, as for {contradicts.idxmax()}."
            " Correct the file's column, or rename it."
        )
    return given


def _comparable(column: pd.Series) -> list[str]:
    return [cells.without_zero_decimals(cell).casefold() for cell in column]


def _pieces(
    sequences: Sequence[TrialSequence], of_trials: pd.DataFrame
) -> tuple[list[TrialSequence], list[int], pd.DataFrame]:
    """Cut the sequences. Returns the pieces, the sequence that each is from, and their values as text."""
    if not len(of_trials.columns):
        return list(sequences), list(range(len(sequences))), of_trials
    text = from_frame(of_trials, [])
    combination = text.groupby(list(text), sort=False).ngroup().to_numpy()
    pieces, places, first_rows = [], [], []
    for place, sequence in enumerate(sequences):
        own = combination[sequence.rows]
        _, firsts = np.unique(own, return_index=True)
        if len(firsts) > MAX_LEVELS:
            raise CatwarpError(
                f"In the trials of {sequence.participant}, {joined(text)} can take {len(firsts)} values, but the limit"
                f" is {MAX_LEVELS}. A formula is about people and parts of their sessions, and not about single trials."
            )
        for first in np.sort(firsts):
            values = [f"{name} {value}" for name, value in text.iloc[sequence.rows[first]].items()]
            name = " & ".join([sequence.condition, *values])
            pieces.append(piece_of(sequence, own == own[first], name) if len(firsts) > 1 else sequence)
            places.append(place)
            first_rows.append(sequence.rows[first])
    return pieces, places, text.iloc[first_rows]


def _incomplete(sequences: Sequence[TrialSequence], lacks: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (*sequences[row].key, sequences[row].condition, f"no {joined(lacks.columns[own], conjunction='or')}")
        for row, own in enumerate(lacks.to_numpy())
        if own.any()
    ]
    return pd.DataFrame(rows, columns=EXCLUSION_COLUMNS)


def typed(variable: Variable, text: pd.Series) -> pd.Categorical | np.ndarray:
    """A covariate's numbers, or a factor's levels. Numbers with only two values are a factor."""
    cells.refuse_spreadsheet_errors(text)
    spellings = text.unique()
    is_numeric = np.mean([bool(re.fullmatch(r"[-+−]?[\d.,' ]+(e[-+]?\d+)?", each, re.I)) for each in spellings]) > 0.5
    if variable.name.casefold() == "condition" and not variable.function:
        return _as_factor(text)
    if variable.function == "factor" or not (variable.function or (is_numeric and len(spellings) > 2)):
        return _as_factor(cells.each_without_zero_decimals(text))
    values = cells.numbers(text)
    cells.refuse(text, np.isnan(values), cells.NOT_A_NUMBER)
    codes = [code for code in CODES_FOR_MISSING if code in values and _is_far_out(code, values)]
    cells.refuse(text, np.isin(values, codes), "{value} looks like a code for a missing value. Leave that cell empty.")
    if variable.function == "log":
        cells.refuse(text, values <= 0, f"{{value}} has no logarithm. Leave log out of {variable}.")
        return np.log(values)
    return (values - values.mean()) / (values.std(ddof=1) or 1) if variable.function == "scale" else values


def _is_far_out(value: float, values: np.ndarray) -> bool:
    others = values[values != value]
    return len(np.unique(others)) > 2 and abs(value - others.mean()) > FAR_OUT * others.std(ddof=1)


def _as_factor(text: pd.Series) -> pd.Categorical:
    """Spellings that differ only in letter case, width or a full stop are one level, which gets the commonest."""
    spellings = text.value_counts(ascending=True).index
    plain = {name: unicodedata.normalize("NFKC", name).casefold().removesuffix(".") for name in spellings}
    commonest = {plain[name]: name for name in spellings}
    text = text.map(plain).map(commonest)
    return pd.Categorical(text, in_natural_order(text.unique()))
