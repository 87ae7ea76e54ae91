"""What a decomposition is, and what this one found."""

from catwarp.papers.navarro.decomposition import Decomposition
from catwarp.plumbing.wording import counted

IDEA = (
    "In “Categorisation, Bounded Rationality and Bayesian Inference”, Navarro shows that the exemplar model GCM-γ is a"
    " form of Bayesian inference. The learner recalls γ (gamma) of a category's remembered examples, or exemplars,"
    " and may recall the same one more than once. Each possible recollection is a hypothesis about the category."
)
PHI = (
    "A hypothesis is written as φ (phi), a list that counts how often each exemplar was recalled. Thus “2 1 0 1” means"
    " the first exemplar twice, the second and the fourth once, and the third not at all. A hypothesis's prior is its"
    " probability before any new item is seen."
)


def decomposition_answer(decomposition: Decomposition) -> list[str]:
    mixture = decomposition.mixture
    best = decomposition.most_probable.iloc[0]
    how_many = "is only 1 hypothesis" if mixture.count == 1 else f"are {mixture.count:,} hypotheses"
    which = (
        f"Among {counted(decomposition.n_draws, 'draw')}, the most frequent"
        if decomposition.n_draws
        else "The most probable"
    )
    found = (
        f"With {counted(len(mixture.exemplars), 'exemplar')} and γ = {mixture.gamma} there {how_many}. {which} is"
        f" φ = “{best['phi']}”, with a prior of {best['prior']:.2g}. Weighted by their priors, all the hypotheses add"
        " up to the category as GCM-γ sees it."
    )
    return [IDEA, PHI, found]
