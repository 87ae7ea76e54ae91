"""Category-learning experiments on people and models, from design to paper.

The names in `__all__` are the public interface. Each is imported when it is first used, so that the
command line answers at once.
"""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_MODULES = {
    "errors": ["CatwarpError", "CatwarpWarning"],
    "experiment.design_file": ["load_design"],
    "experiment.catalogue": ["list_designs", "copy_design", "stimulus_sheet"],
    "experiment.calibration": ["calibrate"],
    "experiment.running": ["run_session"],
    "experiment.study": ["new_study", "run_next", "study_status", "exclude_participant"],
    "experiment.dataset": ["read_data"],
    "simulate.learner": ["Learner", "parameter", "draw"],
    "simulate.model": ["load_model", "list_models"],
    "simulate.simulation": ["simulate_participants"],
    "simulate.replay": ["predict"],
    "simulate.contract": ["check_model"],
    "simulate.hypotheses": ["BayesianCategory"],
    "analysis.checking": ["check_data"],
    "analysis.decomposition": ["decompose"],
    "analysis.design_search": ["search_design"],
    "analysis.exporting": ["export_data"],
    "analysis.fitting": ["fit"],
    "analysis.aggregate": ["fit_counts", "fit_curves"],
    "analysis.importing": ["import_data"],
    "analysis.starter_mapping": ["start_mapping"],
    "analysis.planning": ["power"],
    "analysis.preview": ["preview_design"],
    "analysis.recovery": ["recover"],
    "analysis.replication": ["replicate"],
    "analysis.reporting": ["report"],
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
