"""The tables about people and models."""

from collections.abc import Mapping, Sequence

import pandas as pd

from catwarp.analyses.infer.estimates import Estimates, summary_of
from catwarp.analyses.infer.individuals import Individual
from catwarp.analyses.infer.model_shares import ModelShares
from catwarp.analyses.infer.people import Participant
from catwarp.estimation.parameters.space import column_names
from catwarp.files.tables.named import by_participant

IndividualsByModel = Mapping[str, Sequence[Individual]]  # in the order of the participants


def models_table(names: Sequence[str], shares: ModelShares) -> pd.DataFrame:
    columns = {"share": shares.mean, "exceedance": shares.exceedance, "low": shares.low, "high": shares.high}
    return pd.DataFrame({"model": names} | columns | {"mc_error": shares.mc_error, "r_hat": shares.r_hat})


def people_table(
    participants: Sequence[Participant], individuals: IndividualsByModel, estimates: Mapping[str, Estimates]
) -> pd.DataFrame:
    """A row for each model, person and parameter."""
    rows = []
    for model, own in estimates.items():
        for participant, individual in zip(participants, individuals[model], strict=True):
            for axis in participant.own_space(own.population.space).axes:
                cell = participant.standings[axis.condition].cell if axis.condition else ""
                for parameter, column in zip(column_names(axis.name, axis.parts), axis.columns, strict=True):
                    what = {"model": model, "parameter": parameter, "condition": axis.condition or ""}
                    found = summary_of(individual.draws[column])._asdict()
                    rows.append(participant.columns | what | found | {"cell": cell})
    return by_participant(pd.DataFrame(rows))


def people_models_table(
    participants: Sequence[Participant], individuals: IndividualsByModel, shares: ModelShares
) -> pd.DataFrame:
    """A row for each person and model."""
    rows = []
    for person, participant in enumerate(participants):
        guessing = participant.log_likelihood_of_guessing
        for place, (model, own) in enumerate(individuals.items()):
            evidence = own[person].evidence
            row = {
                "model": model,
                "probability": shares.by_person[person, place],
                "log_evidence": evidence.log,
                "mc_error": evidence.mc_error,
                "log_evidence_over_guessing": evidence.log - guessing,
                "p_outlier": own[person].p_outlier,
            }
            rows.append(participant.columns | row)
    return by_participant(pd.DataFrame(rows))
