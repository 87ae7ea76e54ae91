"""Who is left out of an analysis, and why."""

from collections.abc import Sequence
from pathlib import Path

from catwarp.data.quality import ExclusionRules
from catwarp.data.records import Record
from catwarp.data.sources import TableFile
from catwarp.data.trial_table import TrialSequence
from catwarp.design.study_file import Study, load_study
from catwarp.errors import CatwarpError
from catwarp.plumbing.files import PathLike, read_text


def exclusion_note(table: Path) -> Path:
    """An exclusion by hand is a file beside the session, so it travels with the data and changes none."""
    return table.with_suffix(".excluded.txt")


def excluded_by_hand(table: Path) -> str:
    note = exclusion_note(table)
    return (read_text(note, 1).strip() or "excluded by hand") if note.is_file() else ""


class Exclusions:
    """Rules come from the given study file, or else one in a folder above the data, or else the sessions."""

    def __init__(self, study: PathLike | Study | None) -> None:
        self.given = study if study is None or isinstance(study, Study) else load_study(study)
        self._found: dict[Path, Study | None] = {}
        self._rules: dict[str, tuple[ExclusionRules, Path]] = {}

    def study_of(self, record: Record, table: Path) -> Study | None:
        if self.given or "study" not in record:
            return self.given
        for folder in table.resolve().parents[:4]:
            path = folder / Path(record["study"]["file"]).name
            if path not in self._found:
                self._found[path] = load_study(path) if path.is_file() else None
            if (study := self._found[path]) and study.name == record["study"]["name"]:
                return study
        return None

    def rules(self, record: Record, table: Path) -> ExclusionRules:
        study = self.study_of(record, table)
        if "study" not in record:
            return study.exclude if study else ExclusionRules()
        rules = study.exclude if study else ExclusionRules.parse(record["study"]["exclude"], table)
        first, other = self._rules.setdefault(record["study"]["name"], (rules, table))
        if rules != first:
            raise CatwarpError(f"{other} and {table} have different exclusion rules. Give --study to choose.")
        return rules

    def reason(self, sequence: TrialSequence, copies: Sequence[TableFile]) -> str:
        """Empty for a participant who stays."""
        path, record = copies[0].path, copies[0].record
        if sequence.source == "practice":
            return "a practice run"
        for copy in copies:
            if reason := excluded_by_hand(copy.path):
                return reason
        if "study" in record and not record.get("complete"):
            return "unfinished"
        broken = self.rules(record, path).broken_by(sequence)
        return "; ".join(f"{rule} ({evidence})" for rule, evidence in broken.items())
