"""The page of `catwarp power`."""

from functools import partial

from catwarp.analyses.infer.forecast import of_models
from catwarp.analyses.plan.figures import power_curves
from catwarp.analyses.plan.methods import fitting_text, simulation_text
from catwarp.analyses.plan.power.power import MOST_OF_A_RIVAL, PowerAnalysis
from catwarp.analyses.plan.power.preregistration import Draft, show_draft
from catwarp.analyses.plan.power.recruiting import Recruiting
from catwarp.analyses.plan.power.rivals import PlannedStudy
from catwarp.analyses.plan.power.sample_size import RULES, STUDIES
from catwarp.estimation.options import SCORED_RESPONSES
from catwarp.pages.methods import CRITERIA, design_named, model_text, search_text, show_methods, software_text
from catwarp.pages.page import Page
from catwarp.pages.tables import intervals, numbers, text, whole
from catwarp.wording import joined, percent


def power_page(power: PowerAnalysis, study_file: str, command: list[str]) -> Page:
    """The last two serve the draft of a preregistration, which only a study file gets."""
    target = power.target
    notice = f"Simulated data: a pool of up to {power.n} participants of each model in each design."
    page = Page("How many participants you need", [notice], power.cautions)
    caption = (
        "Power must stay above its dashed line, and false alarms below theirs. The bands show the uncertainty that"
        " comes from simulating only so many participants (two standard errors), and a larger -n narrows them."
    )
    page.figure("power", partial(power_curves, power), caption)

    page.heading("The sample size")
    table = power.sample_sizes
    highs = table["high"].astype(object).fillna(f"over {target.largest}")
    values = [
        text("Verdict", table["verdict"]),
        numbers("Participants needed", table["n_needed"], whole),
        intervals(table["low"], highs, str),
        numbers("To recruit", table.get("to_recruit"), whole),
        numbers("Power", table["power"], percent),
        *(
            numbers(f"False alarms if {rival} is true", table[f"false_alarms_{rival}"], percent)
            for rival in power.rivals
        ),
    ]
    caption = (
        f"The number needed is the smallest from which power stays at {percent(target.power)} or more, and false alarms"
        f" at {100 * target.false_alarms:g}% or less. The two rates are for that number, or for {target.largest} if"
        " there is none."
    )
    page.table("sample_size", caption, [text("Design", table["design"])], values)
    for note in power.notes_on_searches:
        page.say(note)
    _show_methods(page, power)
    if power.recruiting:
        show_draft(page, _draft(power, power.recruiting, study_file, command))
    return page


def _draft(power: PowerAnalysis, recruiting: Recruiting, study_file: str, command: list[str]) -> Draft:
    (planned,), target = power.studies, power.target
    size, rivals = power.sizes[planned.name], joined(power.rivals, conjunction="or")
    reasons = [
        f"We sought the smallest sample that chooses {power.model} in {100 * target.power:g}% of studies if it is true,"
        f" and in at most {100 * target.false_alarms:g}% if {rivals} is.",
        *_simulation(power, planned),
        f"Power was {percent(size.power)}, and false alarms were {percent(max(size.false_alarms.values()))}.",
    ]
    decision = [f"We will choose {power.model} over {rivals} if it has {RULES[target.rule]}."]
    return Draft(planned.of_study[0].study, study_file, size.needed, recruiting, reasons, decision, command)


def _simulation(power: PowerAnalysis, planned: PlannedStudy) -> list[str]:
    where = f"the study {planned.name}" if planned.of_study else design_named(planned.design)
    populations, phase = power.populations[planned.name], planned.options.phase
    sentences = simulation_text(where, power.n, populations)
    if power.target.rule != "infer":
        sentences.append(fitting_text(populations, phase))
    else:
        sentences += [f"Of a rival, we simulated only {MOST_OF_A_RIVAL}."] * (power.n > MOST_OF_A_RIVAL)
        sentences.append(f"The models were compared on {SCORED_RESPONSES[phase]}.")
    return sentences + ["Those who broke the study's rules were left out."] * bool(planned.of_study)


def _show_methods(page: Page, power: PowerAnalysis) -> None:
    target = power.target
    sentences = [sentence for planned in power.studies for sentence in _simulation(power, planned)]
    options = power.studies[0].options
    criterion = "bic" if target.rule == "bic" else "aic"
    rule = RULES[target.rule].replace(criterion.upper(), CRITERIA[criterion])
    if target.rule == "infer":
        sentences += [
            f"For each true model and each of several sample sizes, we drew {of_models.STUDIES:,} studies from these"
            " participants, with replacement. Each was analysed by random-effects model selection (Stephan et al.,"
            " 2009), with the model and the priors of `catwarp infer`, but by importance sampling. A study chose"
            f" {power.model} if that model had {rule} (Rigoux et al., 2014).",
        ]
    else:
        sentences += [
            *search_text(power.fits, options.effort),
            f"For each true model and each sample size up to {target.largest}, we drew {STUDIES:,} studies from these"
            f" participants, with replacement. A study chose {power.model} if that model had {rule}; a tie chose"
            " nothing.",
        ]
    sentences += [
        f"The sample size was the smallest from which {power.model} was chosen in at least {100 * target.power:g}% of"
        f" studies if it was true, and in at most {100 * target.false_alarms:g}% if a rival was. Its 95% interval"
        " allows for having only so many simulated participants.",
        software_text(options.seed),
    ]
    sources = [each.design.source for each in power.studies] + [model.source for model in power.models]
    show_methods(page, [sentences, *map(model_text, power.models)], sources)
