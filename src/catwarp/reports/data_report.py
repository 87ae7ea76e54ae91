"""The report on a lab's data."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from catwarp.analysis import individuals as regions
from catwarp.analysis import sequential
from catwarp.analysis.critical_items import critical_items_section
from catwarp.analysis.groups import ModelFor, groups_of, source_notices
from catwarp.data.dataset import Data, DataLike, read_data
from catwarp.design.design_file import DesignLike
from catwarp.design.randomness import checked_seed
from catwarp.fitting.stored_fits import FittedModels, comparison_section
from catwarp.models.model import Model, Models, load_models
from catwarp.models.scale import scale_cautions
from catwarp.plumbing.files import PathLike
from catwarp.reports import group_sections as sections
from catwarp.reports.methods import REFERENCES, analysis_methods, methods
from catwarp.reports.page import Page, Report, open_page
from catwarp.reports.participant_list import people_section

MIN_TO_RESAMPLE = 10


def report(
    data: DataLike,
    models: Models = (),
    parameters: Mapping[str, Any] | None = None,
    *,
    fits: PathLike | None = None,
    design: DesignLike | None = None,
    study: PathLike | None = None,
    seed: int = 0,
    out: PathLike | None = None,
) -> Report:
    """Compare participants with models. `fits` is the folder of a `fit` of these data, whose models join in."""
    seed, chosen = checked_seed(seed), load_models(models, parameters)
    with open_page("Category learning", "report", out) as page:
        data = read_data(data, design, study=study)
        data.require_responses()
        fitted = FittedModels.load(fits, data, chosen) if fits is not None else None
        replayed: dict[str, ModelFor] = {model.name: _for_everyone(model) for model in chosen}
        described = {model.name: _describe(model, data) for model in chosen}
        if fitted:
            replayed |= fitted.for_each_participant()
            described |= {
                name: f"with {fitted.method} ({model.learner.source})" for name, model in fitted.models.items()
            }
        groups = groups_of(data.sequences, replayed, seed, fitted.models if fitted else ())
        people = [
            regions.describe_people(group).assign(
                typed_strategy=[data.record(s).get("strategy", "") for s in group.sequences]
            )
            for group in groups
        ]
        page.banners += source_notices(each.source for each in data.sequences)
        page.warn(_cautions(data, chosen, fitted))
        critical_items_section(page, groups)
        page.heading("Who is included")
        page.bullets(f"{group.name}: {len(group.sequences)}" for group in groups)
        exclusions_section(page, data)
        if any(1 < len(group.sequences) < MIN_TO_RESAMPLE for group in groups):
            page.say(
                f"With fewer than {MIN_TO_RESAMPLE} participants in a group, the bootstrap intervals on this page"
                " are too narrow. Read them as a description, and not as a test."
            )
        if len(groups) > 1:
            page.heading("Conditions compared")
        regions.conditions_section(page, groups, people)
        if fitted:
            comparison_section(page, fitted.table, fitted.method)
        for group, own in zip(groups, people, strict=True):
            page.heading(group.name)
            if group.counts.any():
                page.heading("The test", 3)
                sections.test_section(page, group)
                page.table("sequential", sequential.dependence(group), sequential.CAPTION * (len(own) > 1), group.key)
            if not np.isnan(group.rt_grids).all():
                sections.rt_section(page, group)
            if group.blocks.any():
                page.heading("Training", 3)
                sections.learning_section(page, group)
            sections.interim_section(page, group)
            page.heading("Each participant", 3)
            if "best_description" in own:
                regions.strategy_section(page, group, own, seed)
            people_section(page, group, own)
        page.heading("Methods")
        paragraphs = [*(methods(group, data) for group in groups), analysis_methods(described, seed)]
        for paragraph in paragraphs:
            page.say(paragraph)
        page.bullets(REFERENCES)
        page.files["methods.txt"] = "\n\n".join(paragraphs + REFERENCES) + "\n"
        return page.finish()


def _cautions(data: Data, chosen: list[Model], fitted: FittedModels | None) -> list[str]:
    unfitted = [model for model in chosen if not fitted or model.name not in fitted.models]
    found = [caution for model in unfitted for caution in scale_cautions(data.designs.values(), model)]
    return found + fitted.cautions + fitted.edited_since(data.sequences) if fitted else found


def _for_everyone(model: Model) -> ModelFor:
    return lambda _: model


def _describe(model: Model, data: Data) -> str:
    values = model.all_values(next(iter(data.designs.values())))
    settings = ", ".join(f"{name} = {'/'.join(f'{x:.4g}' for x in np.ravel(value))}" for name, value in values.items())
    source = f" ({model.learner.source})" if model.learner.source else ""
    return f"with parameters that were not fitted: {settings}{source}"


def exclusions_section(page: Page, data: Data) -> None:
    page.table("exclusions", data.excluded, "Excluded, and left out of everything on this page.")
    if data.excluded.empty:
        page.say("Nobody was excluded.")
    page.bullets(note for note in data.notes if not note.startswith("Excluded "))
