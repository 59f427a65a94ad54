"""The parts that a formula's parameters play, which decide how each is best found."""

from functools import cached_property, lru_cache
from itertools import product

import sympy as sp

from curvelab.library.inputs.formula import Compiled, Formula, derivative

WAVES = (sp.sin, sp.cos, sp.sinc)


class Roles:
    """Parameters are given by their places.

    frequencies  set how fast a wave goes; `rates` gives each wave's radians per unit of x
    sweeps       set a speed that changes with x, as in a chirp; each maps to its speed per unit
    phases       slide a wave along, and come round again after 2π
    positions    like m in (x − m); each maps to the value that puts its feature at a given x
    """

    def __init__(self, model: Formula) -> None:
        self.model, expr, xs = model, model.expr, model.xs
        angles = sorted((f.args[0] for f in expr.atoms(*WAVES) if f.has(*xs)), key=str)
        rates = [derivative(a, xs[0]).expand().as_independent(*xs, as_Add=True)[0] for a in angles]
        rates = [rate for rate in rates if rate.has(*model.params)]
        self.rates = model.compile(rates)
        self.frequencies = [j for j, p in enumerate(model.params) if any(r.has(p) for r in rates)]
        # abs and squares fold a wave over, and so double its frequency.
        self.folded = any(f.args[0].has(*WAVES) for f in expr.atoms(sp.Abs, sp.Pow))
        self.phases = [
            j
            for j, p in enumerate(model.params)
            if any(a.diff(p) in (1, -1) for a in angles)
            and expr.xreplace({p: p + 2 * sp.pi}) == expr
        ]
        self.turns: dict[int, Compiled] = {}  # the radians by which a parameter turns its wave
        self.sweeps: dict[int, Compiled] = {}
        for angle, j in product(angles, model.nonlinear):
            turn = derivative(angle, model.params[j])
            if turn.has(*xs):
                self.turns[j] = model.compile([turn])
                if j not in self.frequencies and not turn.has(*model.params):
                    self.sweeps[j] = model.compile([derivative(turn, xs[0])])
        self.positions: dict[int, Compiled] = {}
        sums = expr.atoms(sp.Add) | {f.args[0] - f.args[1] for f in expr.atoms(sp.Max, sp.Min)}
        for total in sorted(sums - {expr}, key=str):
            for j in model.nonlinear:
                slope = derivative(total, model.params[j])
                if total.has(*xs) and slope.is_number and slope != 0 and j not in self.phases:
                    self.positions[j] = model.compile([model.params[j] - total / slope])

    @cached_property
    def features(self) -> list[list[int]]:
        """The nonlinear parameters that shape each term of the sum: one peak, or one wave."""
        model = self.model
        terms = [*sp.Add.make_args(model.expr), *(model.terms[j] for j in model.linear)]
        groups = {tuple(j for j in model.nonlinear if t.has(model.params[j])) for t in terms}
        return [list(group) for group in sorted(groups, key=lambda g: (len(g), g)) if group]

    @cached_property
    def amplitudes(self) -> dict[int, int]:
        """For a phase like φ in A·sin(u + φ), the place of A. Since that wave equals
        (A cos φ)·sin u + (A sin φ)·cos u, one linear solve finds both."""
        model, found = self.model, dict[int, int]()
        for j in self.phases:
            phase = model.params[j]
            for k in set(model.linear) - set(found.values()):
                term, rest = model.terms[k], model.expr.xreplace({model.params[k]: sp.S.Zero})
                if not rest.has(phase) and term.diff(phase, 2) + term == 0:
                    found[j] = k
        return found

    @cached_property
    def swaps(self) -> list[list[int]]:
        """Reorderings that exchange like terms, such as two peaks, and leave the formula as is."""
        params, p = self.model.params, len(self.model.params)
        kinds = [j in self.model.linear for j in range(p)]
        found = []
        for count in range(1, p // 2 + 1):
            for i in range(p - 2 * count + 1):
                for j in range(i + count, p - count + 1):
                    one, other, order = slice(i, i + count), slice(j, j + count), list(range(p))
                    order[one], order[other] = order[other], order[one]
                    if kinds[one] == kinds[other] and not all(kinds[one]):
                        swap = {params[k]: params[order[k]] for k in range(p)}
                        if self.model.expr.xreplace(swap) == self.model.expr:
                            found.append(order)
        return found


roles = lru_cache(maxsize=128)(Roles)
