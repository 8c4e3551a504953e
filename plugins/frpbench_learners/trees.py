"""A tree, and forests of them."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from frpbench import Array, InnerFold, Learner

TRIAL_TREES = 8


@dataclass
class DecisionTree:
    """scikit-learn's tree. Its checks take longer than a small fit, so a trial goes without them."""

    max_depth: int | None = None
    min_samples_leaf: int = 3
    random_state: int | None = None

    def fit(self, x: Array, y: Array, check_input: bool = True) -> Self:
        from sklearn.tree import DecisionTreeRegressor

        shape = {name: getattr(self, name) for name in ("max_depth", "min_samples_leaf", "random_state")}
        self.tree_ = DecisionTreeRegressor(**shape).fit(x.astype(np.float32), y, check_input=check_input).tree_
        return self

    def predict(self, x: Array) -> Array:
        return self.tree_.predict(np.ascontiguousarray(x, np.float32)).ravel()

    def tune(self, fold: InnerFold, fixed: set[str]) -> tuple[Array, dict[str, Any]]:
        from sklearn import config_context

        with config_context(skip_parameter_validation=not fixed):
            return self.fit(fold.x, fold.y, check_input=False).predict(fold.x_valid), {}


@dataclass
class RandomForest:
    """scikit-learn's forest, tree for tree. Its own class spends four fifths of a small fit on setting trees up."""

    n_estimators: int = 150
    max_depth: int | None = None
    min_samples_leaf: int = 2
    max_features: float = 0.7
    random_state: int | None = None

    bootstraps: ClassVar[bool] = True
    splitter: ClassVar[str] = "best"

    def fit(self, x: Array, y: Array) -> Self:
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        if not isinstance(self.n_estimators, int) or self.n_estimators < 1:
            raise ValueError("n_estimators must be a whole number of at least 1")
        shape = {name: getattr(self, name) for name in ("max_depth", "min_samples_leaf", "max_features")}
        generator, x = np.random.RandomState(self.random_state), x.astype(np.float32)
        self.trees_: list[Any] = []
        for seed in generator.randint(np.iinfo(np.int32).max, size=self.n_estimators):
            generator.seed(seed)
            draws = np.bincount(generator.randint(0, len(y), len(y)), minlength=len(y)) if self.bootstraps else None
            generator.seed(seed)
            tree = DecisionTreeRegressor(splitter=self.splitter, random_state=generator, **shape)
            is_first = not self.trees_  # only its parameters and rows need checking
            with config_context(skip_parameter_validation=not is_first):
                self.trees_.append(tree.fit(x, y, sample_weight=draws, check_input=is_first).tree_)
        return self

    def predict(self, x: Array) -> Array:
        x = np.ascontiguousarray(x, np.float32)
        return np.mean([tree.predict(x).ravel() for tree in self.trees_], axis=0)

    def tune(self, fold: InnerFold, fixed: set[str]) -> tuple[Array, dict[str, Any]]:
        """A trial grows few trees: more would lower every trial's error alike."""
        return replace(self, n_estimators=TRIAL_TREES).fit(fold.x, fold.y).predict(fold.x_valid), {}


class ExtraTrees(RandomForest):
    bootstraps, splitter = False, "random"


def forest_space(trial: Any) -> dict[str, Any]:
    return {
        "min_samples_leaf": trial.suggest_categorical("min_samples_leaf", [2, 5, 12]),
        "max_features": trial.suggest_categorical("max_features", [0.33, 1.0]),
    }


def tree_space(trial: Any) -> dict[str, Any]:
    return {
        "max_depth": trial.suggest_categorical("max_depth", [3, 5, 8, None]),
        "min_samples_leaf": trial.suggest_categorical("min_samples_leaf", [1, 2, 4, 8, 16]),
    }


BAGGED: dict[str, Any] = {"family": "trees", "description": "Trees on bootstrap samples."}
EXTRA: dict[str, Any] = {"family": "trees", "description": "Trees with random thresholds."}
TWIN: dict[str, Any] = {"space": forest_space, "exhaustive": True, "params": {"ensemble": 3, "n_estimators": 40}}

LEARNERS = [
    Learner(
        "decision-tree",
        DecisionTree,
        title="Decision tree",
        family="trees",
        description="One regression tree.",
        cost=0.05,
    ),
    Learner(
        "decision-tree-tuned",
        DecisionTree,
        title="Decision tree, tuned",
        family="trees",
        space=tree_space,
        exhaustive=True,
        description="One regression tree, with each pair of depth and leaf size tried once.",
        cost=0.5,
    ),
    Learner("random-forest", RandomForest, title="Random forest", **BAGGED),
    Learner("random-forest-tuned", RandomForest, title="Random forest, tuned", **BAGGED, **TWIN),
    Learner("extra-trees", ExtraTrees, title="Extra trees", **EXTRA),
    Learner("extra-trees-tuned", ExtraTrees, title="Extra trees, tuned", **EXTRA, **TWIN),
]
