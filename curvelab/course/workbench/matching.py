"""Match the names that a learner typed with the parameters of the models on show."""

from dataclasses import replace

from curvelab.library.errors import InputError, listing

from .analysis import Result
from .quantities import Fixed, read_quantities
from .readouts import short


def unmatched(fixed: Fixed, results: list[Result]) -> list[str]:
    """A problem for each fixed name that no model has."""
    known = _parameters(results)
    return [
        f"Cannot fix {name}: {_lacking([name], known)}" for name, _ in fixed if name not in known
    ]


def with_derived(typed: str, results: list[Result]) -> tuple[list[Result], list[str]]:
    """The results, each with the quantities that its parameters allow, and any problems."""
    try:
        quantities = read_quantities(typed)
    except InputError as error:
        return results, [f"Derived quantity: {error}"]
    results, problems = list(results), []
    for quantity in quantities:
        needed = set(quantity.parameters)
        able = [k for k, result in enumerate(results) if needed <= set(result.model.names)]
        if not able:
            why = _lacking(quantity.parameters, _parameters(results))
            problems.append(f"Cannot derive {quantity.name}: {why}")
        for k in able:
            try:
                derived = (*results[k].derived, quantity.of(results[k].fit))
                results[k] = replace(results[k], derived=derived)
            except InputError as error:
                problems.append(f"{short(results[k].name, 40)}: {error}")
    return results, problems


def _parameters(results: list[Result]) -> list[str]:
    return list(dict.fromkeys(name for result in results for name in result.model.names))


def _lacking(names: list[str], known: list[str]) -> str:
    return f"no fitted model has {listing(names)}. Choose from {listing(known)}."
