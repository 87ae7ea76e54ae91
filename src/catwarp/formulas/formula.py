"""A formula such as `c ~ condition * order + span`. It is only parsed, and never evaluated."""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from catwarp.errors import CatwarpError
from catwarp.files.settings import as_list
from catwarp.files.tables.column_names import normalised
from catwarp.wording import joined

EXAMPLE = '"c ~ condition * order + span"'
FUNCTIONS = {"factor": "factor", "as.factor": "factor", "C": "factor", "log": "log", "scale": "scale"}
CALL = re.compile(r"([\w.]+)\((?:`([^`]+)`|([\w.]+))\)")
EACH_PERSONS_LEVEL = re.compile(r"\+\s*\(\s*1\s*\|\s*(participant|subject|id)\s*\)", re.IGNORECASE)
MAX_LENGTH, MAX_STARS = 500, 5


class Variable(NamedTuple):
    name: str
    function: str = ""  # one of FUNCTIONS' values

    def __str__(self) -> str:
        return f"{self.function}({self.name})" if self.function in ("log", "scale") else self.name


Term = tuple[Variable, ...]  # of one variable for a main effect, and of several for an interaction


class Formula(NamedTuple):
    outcomes: tuple[str, ...]
    terms: tuple[Term, ...]  # without the intercept, which is always there

    def __str__(self) -> str:
        return f"{' + '.join(self.outcomes)} ~ {' + '.join(map(term_name, self.terms))}"

    @property
    def as_typed(self) -> str:
        """A text that parses to this formula."""
        return f"{' + '.join(self.outcomes)} ~ {' + '.join(term_name(map(_as_typed, term)) for term in self.terms)}"


def _as_typed(variable: Variable) -> str:
    name = variable.name if variable.name.isidentifier() else f"`{variable.name}`"
    return f"{variable.function}({name})" if variable.function else name


def term_in_words(term: Term) -> str:
    return f"the effect of {term[0]}" if len(term) == 1 else f"the interaction of {joined(map(str, term))}"


def term_name(term: Iterable[object]) -> str:
    return ":".join(map(str, term))


def by_condition(outcomes: Sequence[str]) -> Formula:
    """The simplest formula."""
    return Formula(tuple(outcomes), ((Variable("condition"),),))


def crossed(variables: Sequence[Variable]) -> tuple[Term, ...]:
    """The terms of a * b * c."""
    return tuple(term for size in range(len(variables)) for term in combinations(variables, size + 1))


def parse_formulas(texts: str | Sequence[str], others: Sequence[Formula] = ()) -> list[Formula]:
    """Parse formulas. In all of them, a variable has one spelling, and an interaction one order of its variables."""
    formulas = [*others, *map(_parsed, as_list(texts))]
    first: dict[str, Variable] = {}
    for variable in (variable for formula in formulas for term in formula.terms for variable in term):
        other = first.setdefault(normalised(variable.name), variable)
        if other.function != variable.function:
            raise CatwarpError(f"The formula has {variable.name} in two forms. Write it in the same way everywhere.")

    def respelt(term: Term) -> Term:
        return tuple(variable for key, variable in first.items() if key in {normalised(each.name) for each in term})

    formulas = [each._replace(terms=tuple(dict.fromkeys(map(respelt, each.terms)))) for each in formulas]
    for formula in formulas:
        _require_main_effects(formula)
    return formulas


def terms_of(formulas: Iterable[Formula]) -> tuple[Term, ...]:
    """The terms of any of the formulas, with main effects first."""
    return tuple(sorted(dict.fromkeys(term for formula in formulas for term in formula.terms), key=len))


def variables_in(terms: Iterable[Term]) -> list[Variable]:
    return list(dict.fromkeys(variable for term in terms for variable in term))


def _parsed(text: str) -> Formula:
    from formulaic import SimpleFormula, parser  # here, because it is slow to load

    if not isinstance(text, str) or text.count("~") != 1:
        raise CatwarpError(f"A formula needs one ~ between its two sides. Write it in quotes, like {EXAMPLE}.")
    left, right = text.split("~")
    outcomes = tuple(name.strip(" `") for name in left.split("+"))
    if not all(outcomes):
        raise CatwarpError(f"The formula {text!r} does not say what is to be explained. Write it like {EXAMPLE}.")
    right = EACH_PERSONS_LEVEL.sub("", right)
    if "|" in right:
        raise CatwarpError("Leave the part with | out of the formula. catwarp always pairs a person's measures.")
    if re.search(r"[\w`]\s*(\^|\*\*)", right):
        raise CatwarpError("In a formula, x^2 is the same as x. For a square, put a column in the --people file.")
    powers = re.findall(r"(?:\^|\*\*)\s*(\w*)", right)
    if len(right) > MAX_LENGTH or right.count("*") > MAX_STARS or powers not in ([], ["2"], ["3"]):
        raise CatwarpError(
            f"The formula is too large. It may have {MAX_LENGTH} characters, {MAX_STARS} times *, and one ^2 or ^3."
        )
    try:
        terms = list(SimpleFormula(parser.DefaultFormulaParser().get_terms(right).root))
    except Exception as error:  # its own errors, and Python's SyntaxError for what stands in a call
        raise CatwarpError(
            f"The formula {text!r} cannot be read. Write it like {EXAMPLE}, and put `backticks` round a name with"
            " spaces or signs in it."
        ) from error
    if "1" not in terms:
        raise CatwarpError(f"The formula {text!r} drops the intercept. Leave out its 0 or its - 1.")
    if len(terms) == 1:
        raise CatwarpError(f"The formula {text!r} has nothing after its ~. Write it like {EXAMPLE}.")
    return Formula(outcomes, tuple(tuple(map(_variable, term.factors)) for term in terms if term != "1"))


def _variable(factor: Any) -> Variable:
    if factor.eval_method.value == "lookup":
        return Variable(factor.expr)
    call = CALL.fullmatch(factor.expr)
    if not call or call[1] not in FUNCTIONS:
        raise CatwarpError(
            f"A formula cannot work out {factor.expr[:60]}. It knows only factor(x), log(x) and scale(x). Put anything"
            " else in a column of the --people file."
        )
    return Variable(call[2] or call[3], FUNCTIONS[call[1]])


def _require_main_effects(formula: Formula) -> None:
    """Without them, an interaction's rows would be about something else than their names say."""
    for term in formula.terms:
        for part in combinations(term, len(term) - 1):
            if part and part not in formula.terms:
                raise CatwarpError(
                    f"The formula has {term_name(term)} without {term_name(part)}. Write {' * '.join(map(str, term))}."
                )
