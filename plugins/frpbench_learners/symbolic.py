"""Multigene symbolic regression: genetic programming evolves the terms, and least squares combines them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Self

import numpy as np

from frpbench import Array, Learner
from frpbench_learners.evolution import Evolution, Tree
from frpbench_learners.linear import Ridge

FINALISTS = 10  # the fittest trees, among which least squares chooses a gene
CONSTANT = 1e-9  # the standard deviation below which a tree is taken for one


@dataclass(frozen=True)
class Gene:
    """An evolved term, passed through tanh so that it levels off beyond the training rows."""

    tree: Tree
    centre: float
    reach: float

    def values(self, x: Array) -> Array:
        return np.tanh((self.tree.values(list(x.T)) - self.centre) / self.reach)

    def formula(self, names: Sequence[str]) -> str:
        return f"tanh(({self.tree.formula(names)} - {self.centre!r})/{self.reach!r})"


def correlation(values: Array | float, residuals: Array) -> float:
    """Pearson's, without its sign, for residuals with a mean of 0 and a norm of 1."""
    if not isinstance(values, np.ndarray):
        return 0.0
    values = values - values.sum() / len(values)
    squares = values @ values
    if squares < len(values) * CONSTANT**2:
        return 0.0
    # Rounded, so that a processor's last digits do not order trees that are the same function.
    return round(abs(float(values @ residuals)) / math.sqrt(squares), 9)


@dataclass
class Multigene:
    """Starts from a linear model. Each gene is then evolved against what the model so far leaves unexplained."""

    genes: int = 4
    population: int = 120
    generations: int = 16  # shared equally among the genes
    parsimony: float = 0.004  # the correlation that each node of a tree must earn
    alpha: float = 0.3
    random_state: int | None = None

    def fit(self, x: Array, y: Array) -> Self:
        if self.genes < 0 or self.population < 1 or self.generations < 1:
            raise ValueError("population and generations must be at least 1, and genes at least 0")
        self.genes_: list[Gene] = []
        self.combination_ = Ridge(self.alpha).fit(x, y)
        evolution = Evolution(x.shape[1], Random(self.random_state))
        for _ in range(self.genes):
            terms = self._terms(x)
            candidates = list(self._evolve(evolution, x, y - self.combination_.predict(terms)))
            trials = [np.column_stack([terms, gene.values(x)]) for gene in candidates]
            fits = [Ridge(self.alpha).fit(trial, y) for trial in trials]
            errors = [np.sum((fit.predict(trial) - y) ** 2) for fit, trial in zip(fits, trials, strict=True)]
            if errors:
                best = int(np.array(errors, np.float32).argmin())
                self.genes_.append(candidates[best])
                self.combination_ = fits[best]
        return self

    def _evolve(self, evolution: Evolution, x: Array, residuals: Array) -> Iterator[Gene]:
        columns = list(np.ascontiguousarray(x.T))
        residuals = residuals - residuals.mean()
        residuals /= np.linalg.norm(residuals) or 1.0

        def fitness(tree: Tree) -> float:
            return correlation(tree.values(columns), residuals) - self.parsimony * tree.size

        generations = max(1, round(self.generations / self.genes))
        for tree in evolution.run(fitness, self.population, generations)[:FINALISTS]:
            values = tree.values(columns)
            if np.std(values) > CONSTANT:
                yield Gene(tree, float(values.mean()), float(3 * values.std()))

    def _terms(self, x: Array) -> Array:
        return np.column_stack([x, *(gene.values(x) for gene in self.genes_)])

    def predict(self, x: Array) -> Array:
        return self.combination_.predict(self._terms(x))

    def formula(self, names: Sequence[str]) -> str:
        return self.combination_.formula([*names, *(gene.formula(names) for gene in self.genes_)])


LEARNERS = [
    Learner(
        "genetic-programming",
        Multigene,
        title="Genetic programming",
        family="symbolic",
        description="Multigene symbolic regression: linear and evolved terms, combined by least squares.",
        cost=1,
    )
]
