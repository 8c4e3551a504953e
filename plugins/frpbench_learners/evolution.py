"""Koza's genetic programming: expression trees that evolve by tournaments, crossover and mutation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from frpbench import Array

MAX_DEPTH = 2  # of functions within functions, so that a term can be read
TOURNAMENT = 5
CROSSOVER, SUBTREE_MUTATION, POINT_MUTATION = 0.7, 0.15, 0.1  # the other offspring are copies
LARGEST_CONSTANT = 2.0


class Function(NamedTuple):
    arity: int
    compute: Callable[..., Any]
    notation: str


# No division and no logarithm: a pole between two tests gives a formula that fails inside its own range.
FUNCTIONS = {
    "add": Function(2, np.add, "({} + {})"),
    "subtract": Function(2, np.subtract, "({} - {})"),
    "multiply": Function(2, np.multiply, "({}*{})"),
    "root": Function(1, lambda values: np.sqrt(np.abs(values)), "sqrt(abs({}))"),
    "tanh": Function(1, np.tanh, "tanh({})"),
}


class Tree(NamedTuple):
    function: str = ""  # empty for a leaf
    arguments: tuple["Tree", ...] = ()
    column: int | None = None  # None for a constant
    constant: float = 0.0
    size: int = 1
    depth: int = 0

    def values(self, columns: Sequence[Array]) -> Any:
        """A number, if the tree holds no column."""
        if self.function:
            return FUNCTIONS[self.function].compute(*[argument.values(columns) for argument in self.arguments])
        return self.constant if self.column is None else columns[self.column]

    def formula(self, names: Sequence[str]) -> str:
        if self.function:
            return FUNCTIONS[self.function].notation.format(*[argument.formula(names) for argument in self.arguments])
        return f"({self.constant!r})" if self.column is None else names[self.column]


def apply(function: str, arguments: Sequence[Tree]) -> Tree:
    size = 1 + sum([argument.size for argument in arguments])
    depth = 1 + max([argument.depth for argument in arguments])
    return Tree(function, tuple(arguments), None, 0.0, size, depth)


Change: TypeAlias = Callable[[Tree], Tree]


@dataclass
class Evolution:
    """It draws only by `random()`, the one method whose sequence Python promises to keep."""

    columns: int
    generator: Random

    def run(self, fitness: Callable[[Tree], float], population: int, generations: int) -> list[Tree]:
        """The distinct trees of the last generation, the fittest first."""
        fitness = cache(fitness)
        trees = [self._new_tree() for _ in range(population)]
        trees.sort(key=fitness, reverse=True)
        for _ in range(generations - 1):
            trees = [self._offspring(trees) for _ in range(population)]
            trees.sort(key=fitness, reverse=True)
        return list(dict.fromkeys(trees))

    def _below(self, limit: int) -> int:
        return int(limit * self.generator.random())

    def _new_tree(self) -> Tree:
        """Half are full to their depth, and the others may end sooner."""
        leaf_share = self._below(2) * self.columns / (self.columns + len(FUNCTIONS))
        return self._grown(1 + self._below(2), leaf_share)

    def _grown(self, depth: int, leaf_share: float) -> Tree:
        function = list(FUNCTIONS)[self._below(len(FUNCTIONS))]
        arguments = []
        for _ in range(FUNCTIONS[function].arity):
            is_leaf = depth == 1 or self.generator.random() < leaf_share
            arguments.append(self._leaf() if is_leaf else self._grown(depth - 1, leaf_share))
        return apply(function, arguments)

    def _leaf(self) -> Tree:
        column = self._below(self.columns + 1)
        if column < self.columns:
            return Tree(column=column)
        return Tree(constant=LARGEST_CONSTANT * (2 * self.generator.random() - 1))

    def _winner(self, ranked: Sequence[Tree]) -> Tree:
        """Of a tournament: the least of several uniform draws follows from one draw."""
        return ranked[int(len(ranked) * (1 - (1 - self.generator.random()) ** (1 / TOURNAMENT)))]

    def _offspring(self, ranked: Sequence[Tree]) -> Tree:
        parent = self._winner(ranked)
        draw = self.generator.random()
        if draw < CROSSOVER:
            child = self._changed(parent, lambda _: self._subtree(self._winner(ranked)))
        elif draw < CROSSOVER + SUBTREE_MUTATION:
            child = self._changed(parent, lambda _: self._subtree(self._new_tree()))
        elif draw < CROSSOVER + SUBTREE_MUTATION + POINT_MUTATION:
            child = self._changed(parent, self._mutated)
        else:
            child = parent
        return child if child.depth <= MAX_DEPTH else parent

    def _branch(self, tree: Tree) -> int | None:
        """The argument that holds a node drawn at random, or None if that node is the root."""
        node = self._below(tree.size)
        if not node:
            return None
        return int(node > tree.arguments[0].size)

    def _subtree(self, tree: Tree) -> Tree:
        branch = self._branch(tree)
        return tree if branch is None else self._subtree(tree.arguments[branch])

    def _changed(self, tree: Tree, change: Change) -> Tree:
        """With the change made at a node drawn at random."""
        branch = self._branch(tree)
        if branch is None:
            return change(tree)
        arguments = list(tree.arguments)
        arguments[branch] = self._changed(arguments[branch], change)
        return apply(tree.function, arguments)

    def _mutated(self, tree: Tree) -> Tree:
        if not tree.function:
            return self._leaf()
        alike = [name for name, function in FUNCTIONS.items() if function.arity == len(tree.arguments)]
        return apply(alike[self._below(len(alike))], tree.arguments)
