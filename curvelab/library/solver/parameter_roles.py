"""The roles that a formula's parameters play, which decide how each is best guessed."""

from functools import cached_property, lru_cache
from itertools import combinations, product

import sympy as sp

from curvelab.library.inputs.formula import Compiled, Formula, derivative

WAVES = (sp.sin, sp.cos, sp.sinc)


class ParameterRoles:
    """Each role lists parameters by their indices. A wave's angle is the u in sin(u)."""

    def __init__(self, model: Formula) -> None:
        self.model = model
        waves = [wave for wave in model.expr.atoms(*WAVES) if wave.has(*model.xs)]
        self._angles = sorted((wave.args[0] for wave in waves), key=str)
        # abs and squares rectify a wave, and so double its frequency.
        self.is_rectified = any(f.args[0].has(*WAVES) for f in model.expr.atoms(sp.Abs, sp.Pow))

        # A wave's angular frequency is the part of d(angle)/dx that does not change with x.
        slopes = [derivative(angle, model.xs[0]).expand() for angle in self._angles]
        omegas = [slope.as_independent(*model.xs, as_Add=True)[0] for slope in slopes]
        omegas = [omega for omega in omegas if omega.has(*model.params)]
        self.angular_frequencies = model.compile(omegas)
        # The parameters that set those, such as ω in sin(ωx) and P in sin(2πx/P).
        self.frequencies = [j for j, p in enumerate(model.params) if sp.Tuple(*omegas).has(p)]

        # d(angle)/d(parameter), for each parameter that turns a wave by more at some x than others.
        self.angle_derivatives: dict[int, Compiled] = {}
        # d(frequency)/d(parameter), for each that makes a frequency change with x: c in sin(cx²).
        self.chirps: dict[int, Compiled] = {}
        for angle, j in product(self._angles, model.nonlinear):
            change = derivative(angle, model.params[j])
            if change.has(*model.xs):
                self.angle_derivatives[j] = model.compile([change])
                if j not in self.frequencies and not change.has(*model.params):
                    self.chirps[j] = model.compile([derivative(change, model.xs[0])])

    @cached_property
    def phases(self) -> list[int]:
        """Those that are added to an angle, and leave the formula as it is after a turn of 2π."""
        expr = self.model.expr
        return [
            j
            for j, p in enumerate(self.model.params)
            if any(angle.diff(p) in (1, -1) for angle in self._angles)
            and expr.xreplace({p: p + 2 * sp.pi}) == expr
        ]

    @cached_property
    def positions(self) -> dict[int, Compiled]:
        """Those like m in (x − m). Each maps to the value that puts its feature at a given x."""
        model = self.model
        # A feature lies where a bracket is zero, or where the two sides of a max or min are equal.
        kinks = {f.args[0] - f.args[1] for f in model.expr.atoms(sp.Max, sp.Min)}
        brackets = (model.expr.atoms(sp.Add) | kinks) - {model.expr}
        found = {}
        for bracket, j in product(sorted(brackets, key=str), model.nonlinear):
            slope = derivative(bracket, model.params[j])
            if bracket.has(*model.xs) and slope.is_number and slope != 0 and j not in self.phases:
                found[j] = model.compile([model.params[j] - bracket / slope])
        return found

    @cached_property
    def features(self) -> list[list[int]]:
        """The nonlinear parameters, grouped by the term that they shape: one peak, or one wave."""
        model = self.model
        terms = [*sp.Add.make_args(model.expr), *(model.terms[j] for j in model.linear)]
        groups = {tuple(j for j in model.nonlinear if t.has(model.params[j])) for t in terms}
        return [list(group) for group in sorted(groups, key=lambda g: (len(g), g)) if group]

    @cached_property
    def amplitudes(self) -> dict[int, int]:
        """For the index of a phase like φ in A·sin(u + φ), the index of A.

        That wave equals (A cos φ)·sin u + (A sin φ)·cos u, so one linear solve finds both.
        """
        model = self.model
        found: dict[int, int] = {}
        for j in self.phases:
            phase = model.params[j]
            for k in set(model.linear) - set(found.values()):
                other_terms = model.expr.xreplace({model.params[k]: sp.S.Zero})
                is_sinusoid = model.terms[k].diff(phase, 2) + model.terms[k] == 0
                if is_sinusoid and not other_terms.has(phase):
                    found[j] = k
        return found

    @cached_property
    def permutations(self) -> list[list[int]]:
        """Reorderings of theta that exchange like terms, such as two peaks, and change nothing."""
        params = self.model.params
        p = len(params)
        is_linear = [j in self.model.linear for j in range(p)]
        found = []
        # Try to exchange any two blocks of consecutive parameters that have the same size.
        for size in range(1, p // 2 + 1):
            for i, j in combinations(range(p - size + 1), 2):
                first = slice(i, i + size)
                second = slice(j, j + size)
                if j < i + size or is_linear[first] != is_linear[second] or all(is_linear[first]):
                    continue
                order = list(range(p))
                order[first], order[second] = order[second], order[first]
                exchanged = self.model.expr.xreplace(dict(zip(params, (params[k] for k in order))))
                if exchanged == self.model.expr:
                    found.append(order)
        return found


roles_of = lru_cache(maxsize=128)(ParameterRoles)
