"""Category-learning experiments on people and models, from design to paper.

The names in `__all__` are the public interface. Each is imported when it is first used, so that the
command line answers at once.
"""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_MODULES = {
    "errors": ["CatwarpError", "CatwarpWarning"],
    "design.design_file": ["load_design"],
    "design.catalogue": ["list_designs", "copy_design", "stimulus_sheet"],
    "experiment.lab.calibration": ["calibrate"],
    "experiment.running": ["run_session"],
    "experiment.study": ["new_study", "run_next", "study_status", "exclude_participant"],
    "data.dataset": ["read_data"],
    "models.learner": ["Learner", "parameter", "draw"],
    "models.model": ["load_model", "list_models"],
    "simulate.simulation": ["simulate_participants"],
    "simulate.replay": ["predict"],
    "simulate.model_check": ["check_model"],
    "papers.navarro.mixture": ["BayesianCategory"],
    "data.daily_check": ["check_data"],
    "papers.navarro.decomposition": ["decompose"],
    "planning.design_search": ["search_design"],
    "data.exchange.exporting": ["export_data"],
    "fitting.trial_fits": ["fit"],
    "fitting.aggregate_fits": ["fit_counts", "fit_curves"],
    "data.exchange.importing": ["import_data"],
    "data.exchange.starter_mapping": ["start_mapping"],
    "planning.power": ["power"],
    "reports.preview": ["preview_design"],
    "planning.recovery": ["recover"],
    "papers.aha_goldstone.replication": ["replicate"],
    "reports.data_report": ["report"],
    "analysis.sequential": ["sequential_dependence"],
}
_HOME = {name: module for module, names in _MODULES.items() for name in names}
__all__ = list(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'catwarp' has no attribute {name!r}")
    return getattr(import_module(f"catwarp.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
