"""The methods text of `catwarp infer`."""

from catwarp.analyses.infer.answer import stand_ins_text
from catwarp.analyses.infer.group_inference import GroupInference, ModelSetUp
from catwarp.analyses.infer.population import ALIKE_MEANS, ALIKE_SPREADS
from catwarp.analyses.infer.predictions import N_REPLICATES
from catwarp.analyses.infer.sampler.chains import DRAWS_IN_A_CHAIN, N_CHAINS, WALKERS
from catwarp.analyses.infer.sampler.evidence import ENOUGH_PEOPLE
from catwarp.analyses.infer.sampler.reweighting import OUTLIERS
from catwarp.behaviour.groups import short_names
from catwarp.estimation.options import SCORED_RESPONSES
from catwarp.pages.methods import (
    Sentences,
    groups_text,
    model_text,
    only_choices_text,
    participants_text,
    people_of,
    replay_text,
    show_methods,
    software_text,
)
from catwarp.pages.page import Page
from catwarp.pages.sections.adequacy import ADEQUACY_METHOD
from catwarp.wording import coefficient, joined, percent, significant


def show_inference_methods(page: Page, result: GroupInference) -> None:
    groups = [group.info for group in result.groups]
    sentences = participants_text(people_of(groups), result.excluded)
    if len(groups) > 1:
        sentences.append(groups_text(short_names(groups)))
    sentences += [
        replay_text(result.set_ups),
        f"The likelihood was that of {SCORED_RESPONSES[result.phase]}{result.inference_clause}.",
    ]
    if result.phase != "test" and any(group.design.schedule.training for group in groups):
        sentences.append("Training was scored only once each category had had feedback.")
    if result.phase == "both" and any(group.may_give_best_answers for group in groups):
        sentences.append("Phases in which a simulated participant gave its best answer were not scored.")
    sentences += only_choices_text(group.design for group in groups)
    if result.draws:
        sentences += _estimation(result)
    if len(result.set_ups) > 1:
        sentences += _comparison(result)
    sentences += [
        f"For predictive checks, {N_REPLICATES} new groups of each model were simulated on these participants' trials.",
        ADEQUACY_METHOD,
        software_text(result.seed),
    ]
    models = [_model(set_up, result) for set_up in result.set_ups]
    show_methods(page, [sentences, *models], [set_up.model.source for set_up in result.set_ups])


def _estimation(result: GroupInference) -> Sentences:
    sentences = [
        "The estimates were hierarchical and Bayesian. Each free parameter was normally distributed over people, on a"
        f" probit scale between its bounds. Each participant had a prior chance of {percent(OUTLIERS)} of being an"
        " outlier, who guesses or has any values that the priors allow. Each participant's likelihood was integrated by"
        " adaptive importance sampling. The population was then sampled by Hamiltonian Monte Carlo (Neal, 2011), in"
        f" {N_CHAINS} independent chains of {WALKERS} walkers each, from which {N_CHAINS * DRAWS_IN_A_CHAIN:,} draws"
        " were kept. Convergence was judged by the rank-normalised R-hat (Vehtari et al., 2021)."
    ]
    if result.effort > 1:
        sentences.append(f"The sampler was given {result.effort} times catwarp's usual effort.")
    if result.question.formulas:
        sentences += _single_factor(result) if result.question.is_one_factor else _regression(result)
    if any(len(each.conditions) > 1 for each in result.question.participants) and result.question.formulas:
        sentences.append("A participant's values of a parameter were equally correlated between all their conditions.")
    if result.terms["smallest_effect"].notna().any():
        sentences.append("An effect was ruled out if the interval lay between it and its opposite.")
    return sentences


def _single_factor(result: GroupInference) -> Sentences:
    (factor,) = result.question.predictors.levels
    levels = "conditions" if factor == "condition" else f"levels of {factor}"
    sentences = [
        f"Every free parameter could differ between {levels}. We asked about the differences in the medians of"
        f" {joined(result.contrasts['parameter'].unique())}, with 95% intervals that hold together over a"
        f" parameter's pairs of {levels}."
    ]
    if len(result.other_contrasts):
        sentences.append(
            f"For the other parameters, the priors of the means of two {levels} had a correlation of"
            f" {coefficient(ALIKE_MEANS)}, and those of their spreads one of {coefficient(ALIKE_SPREADS)}."
        )
    return sentences


def _regression(result: GroupInference) -> Sentences:
    sentences = [
        f"We asked about {joined(map(str, result.question.formulas))}, with 95% intervals that hold together over the"
        " coefficients of a term. On the probit scale, the mean of every free parameter was regressed on all terms, and"
        " its log standard deviation on those without a covariate. Factors and covariates were centred, and the"
        " coefficients had normal priors round 0. We give the terms for the typical participant, as ratios for a"
        " parameter that is always positive, and otherwise as differences."
    ]
    if len(result.other_terms):
        sentences.append(
            f"For what was not asked about, those priors had {percent(1 - ALIKE_MEANS)} of their variance in the means,"
            f" and {percent(1 - ALIKE_SPREADS)} in the standard deviations."
        )
    return sentences


def _comparison(result: GroupInference) -> Sentences:
    if len(result.shares.by_person) >= ENOUGH_PEOPLE and result.draws:
        how = "Each model's followers had a population of their own, which was estimated together with the shares"
    else:
        how = "Each participant's evidence for a model was found under its priors"
    return [
        "The models were compared by random-effects model selection (Stephan et al., 2009), with a flat prior on their"
        " shares of the population, and by protected exceedance probabilities (Rigoux et al., 2014).",
        f"{how}, and the shares had an R-hat of at most {result.shares.r_hat.max():.2f}.",
    ]


def _model(set_up: ModelSetUp, result: GroupInference) -> Sentences:
    name = set_up.model.name
    sentences = model_text(set_up.model, verb="estimated")
    if set_up.dropped:
        sentences.append(f"The data could not show {joined(set_up.dropped)}, which therefore stayed at the default.")
    sentences += stand_ins_text(set_up.stand_ins)
    own = result.population[result.population["model"] == name]
    if len(own):
        rows = own.drop_duplicates("parameter").itertuples()  # all conditions have the same priors
        medians = [f"{significant(row.prior_low)} to {significant(row.prior_high)} for {row.parameter}" for row in rows]
        spreads = [f"{prior.spread[0]:g} to {prior.spread[1]:g} for {each}" for each, prior in set_up.priors.items()]
        sentences += [
            f"The priors of the population's medians had 95% ranges of about {joined(medians)}.",
            f"On the probit scale, those of its standard deviations had 95% ranges of {joined(spreads)}.",
            f"The estimates had an R-hat of at most {own['r_hat'].max():.2f}, and at least"
            f" {own['effective_draws'].min():,.0f} effective draws.",
        ]
    if set_up.is_random:
        sentences.append(
            f"Its likelihood was averaged over its hidden random state, with up to {set_up.most_particles} particles."
        )
    if name in result.untrusted:
        sentences.append(f"[Do not report this run of {name}, because {joined(result.untrusted[name])}.]")
    return sentences
