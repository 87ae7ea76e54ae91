"""The page of each kind of result. Each is imported only here, so that numbers alone never load matplotlib."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from catwarp.design.design import Design
    from catwarp.fitting.aggregate_fits import AggregateFits
    from catwarp.fitting.data_report import DataReport
    from catwarp.fitting.decision_bounds.strategies import Strategies
    from catwarp.fitting.trial_fits import TrialFits
    from catwarp.inference.group_inference import GroupInference
    from catwarp.papers.aha_goldstone.replication import Replication
    from catwarp.papers.canon.contest import Contest
    from catwarp.papers.canon.effects_run import EffectsRun
    from catwarp.papers.navarro.decomposition import Decomposition
    from catwarp.planning.design_search import DesignSearch
    from catwarp.planning.power import PowerAnalysis
    from catwarp.planning.recovery import Recovery
    from catwarp.reports.page import Page


def data(result: DataReport) -> Page:
    from catwarp.reports.data_page import data_page

    return data_page(result)


def trial_fits(result: TrialFits) -> Page:
    from catwarp.reports.fit_pages import trial_fits_page

    return trial_fits_page(result)


def aggregate_fits(result: AggregateFits) -> Page:
    from catwarp.reports.fit_pages import aggregate_fits_page

    return aggregate_fits_page(result)


def bounds(result: Strategies) -> Page:
    from catwarp.reports.bounds_page import bounds_page

    return bounds_page(result)


def inference(result: GroupInference) -> Page:
    from catwarp.reports.inference_page import inference_page

    return inference_page(result)


def recovery(result: Recovery) -> Page:
    from catwarp.reports.planning_pages import recovery_page

    return recovery_page(result)


def power(result: PowerAnalysis) -> Page:
    from catwarp.reports.planning_pages import power_page

    return power_page(result)


def search(result: DesignSearch) -> Page:
    from catwarp.reports.design_pages import search_page

    return search_page(result)


def preview(design: Design, cautions: list[str]) -> Page:
    from catwarp.reports.design_pages import preview_page

    return preview_page(design, cautions)


def replication(result: Replication) -> Page:
    from catwarp.papers.aha_goldstone.replication_page import replication_page

    return replication_page(result)


def decomposition(result: Decomposition) -> Page:
    from catwarp.papers.navarro.decomposition_page import decomposition_page

    return decomposition_page(result)


def effects(result: EffectsRun) -> Page:
    from catwarp.papers.canon.effects_page import effects_page

    return effects_page(result)


def contest(result: Contest) -> Page:
    from catwarp.papers.canon.contest_page import contest_page

    return contest_page(result)
