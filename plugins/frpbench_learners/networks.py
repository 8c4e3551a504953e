"""Neural networks of one or two layers, trained by Levenberg-Marquardt."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
import scipy

from frpbench import Array, InnerFold, Learner
from frpbench_learners.replicates import Merged, merge_replicates

Layers = list[tuple[Array, Array]]

PATIENCE = 2  # a trial ends after this many epochs with no gain on the rows that judge it


def unpack(weights: Array, sizes: list[int]) -> Layers:
    """Each layer's (inputs x units) matrix and biases, as views of one vector."""
    layers, start = [], 0
    for inputs, units in pairwise(sizes):
        block = weights[start : start + (inputs + 1) * units].reshape(inputs + 1, units)
        layers.append((block[:-1], block[-1]))
        start += block.size
    return layers


def forward(layers: Layers, x: Array) -> list[Array]:
    """The inputs and each layer's outputs, as units x rows."""
    outputs = [x]
    for matrix, bias in layers[:-1]:
        outputs.append(np.tanh(matrix.T @ outputs[-1] + bias[:, None]))
    return [*outputs, layers[-1][0].T @ outputs[-1] + layers[-1][1][:, None]]


def backward(layers: Layers, outputs: list[Array], sensitivity: Array) -> Iterator[tuple[Array, Array]]:
    """Back-propagation: from the last layer to the first, its inputs and the sensitivity to its weighted sums."""
    for index in reversed(range(len(layers))):
        below = outputs[index]
        yield below, sensitivity
        if index:
            sensitivity = (layers[index][0] @ sensitivity) * (1 - below * below)


def fill_jacobian(jacobian: Array, layers: Layers, outputs: list[Array], row_weights: Array) -> None:
    """The weighted output's derivative by each weight (weights x rows)."""
    end = len(jacobian)
    for below, sensitivity in backward(layers, outputs, row_weights[None, :]):
        start = end - (len(below) + 1) * len(sensitivity)
        block = jacobian[start:end].reshape(len(below) + 1, len(sensitivity), -1)
        np.multiply(below[:, None, :], sensitivity, out=block[:-1])
        block[-1], end = sensitivity, start


@dataclass
class OneLayerNetwork:
    """Tanh units and a linear output. Levenberg-Marquardt minimises sum(error^2) + alpha * sum(weight^2)."""

    neurons: int = 10
    alpha: float = 3.0
    epochs: int = 60
    tolerance: float = 0.003  # training stops when a step gains less than this share of the objective
    random_state: int | None = None

    depth: ClassVar[int] = 1

    def fit(self, x: Array, y: Array) -> Self:
        *_, last = self._train(merge_replicates(x, y))
        self.weights_ = last.astype(float)
        return self

    def tune(self, fold: InnerFold, fixed: set[str]) -> tuple[Array, dict[str, Any]]:
        """Settles the number of epochs by early stopping, unless the user has fixed it."""
        if "epochs" in fixed:
            return self.fit(fold.x, fold.y).predict(fold.x_valid), {}
        if not fold.memo:
            fold.memo["rows"] = merge_replicates(fold.x, fold.y)
        best_error, best, best_epoch = np.inf, np.empty(0), 0
        for epoch, weights in enumerate(self._train(fold.memo["rows"])):
            self.weights_ = weights
            predicted = self.predict(fold.x_valid)
            error = float(np.mean((predicted - fold.y_valid) ** 2))
            if error < best_error or epoch == 1:  # the random start is no model
                best_error, best, best_epoch = error, predicted, epoch
            if epoch >= best_epoch + PATIENCE:
                break
        return best, {"epochs": best_epoch + PATIENCE}

    def _train(self, rows: Merged) -> Iterator[Array]:
        """The weights at the start, and after each epoch."""
        if self.neurons < 1 or self.alpha < 0:
            raise ValueError("neurons must be at least 1, and alpha at least 0")
        self.sizes_ = [rows.x.shape[1], *[self.neurons] * self.depth, 1]
        generator = np.random.default_rng(self.random_state)
        start = [generator.normal(0, 0.5 / np.sqrt(a), (a + 1) * b) for a, b in pairwise(self.sizes_)]
        # Single precision doubles the speed. Damping keeps the equations well conditioned, and each step is checked.
        single = [
            np.ascontiguousarray(a, np.float32) for a in (np.concatenate(start), rows.x.T, rows.y, rows.counts**0.5)
        ]
        return self._minimise(*single)

    def _minimise(self, weights: Array, x: Array, y: Array, row_weights: Array) -> Iterator[Array]:
        def evaluate(trial: Array) -> tuple[float, Array, Layers, list[Array]]:
            layers = unpack(trial, self.sizes_)
            outputs = forward(layers, x)
            errors = (outputs[-1][0] - y) * row_weights
            return float(errors @ errors + self.alpha * (trial @ trial)), errors, layers, outputs

        yield weights
        objective, errors, layers, outputs = evaluate(weights)
        jacobian = np.empty((len(weights), len(y)), np.float32)
        few_rows, damping = len(y) < len(weights), 0.05 * float(row_weights @ row_weights)
        for _ in range(self.epochs):
            fill_jacobian(jacobian, layers, outputs, row_weights)
            gradient = jacobian @ errors + self.alpha * weights
            # With fewer rows than weights, Woodbury's identity gives the same step from a smaller system.
            gram = scipy.linalg.blas.ssyrk(1, jacobian.T, trans=not few_rows, lower=True)
            right = gradient @ jacobian if few_rows else gradient
            for _ in range(12):
                system = gram.copy(order="F")
                system.flat[:: len(system) + 1] += self.alpha + damping
                _, solution, failed = scipy.linalg.lapack.sposv(system, right, lower=True, overwrite_a=True)
                step = (gradient - jacobian @ solution) / (self.alpha + damping) if few_rows else solution
                if not failed:
                    trial = evaluate(weights - step)
                    if trial[0] < objective:
                        break
                damping *= 4
            else:
                break
            gain = objective - trial[0]
            expected = float(step @ (gradient + damping * step))
            damping *= max(0.2, 1 - (2 * gain / max(expected, gain) - 1) ** 3)
            weights = weights - step
            objective, errors, layers, outputs = trial
            yield weights
            if gain < self.tolerance * objective:
                break

    def layers(self) -> Layers:
        return unpack(self.weights_, self.sizes_)

    def predict(self, x: Array) -> Array:
        return forward(self.layers(), x.T)[-1][0]


class TwoLayerNetwork(OneLayerNetwork):
    depth = 2


def network_space(most_neurons: int, least_alpha: float) -> Any:
    return lambda trial: {
        "neurons": trial.suggest_int("neurons", 3, most_neurons, log=True),
        "alpha": trial.suggest_float("alpha", least_alpha, 30, log=True),
    }


ONE_LAYER = "One tanh layer, trained by Levenberg-Marquardt with a penalty on the weights."
TWO_LAYERS = "Two tanh layers, trained by Levenberg-Marquardt with a penalty on the weights."
TWIN: dict[str, Any] = {"family": "network", "params": {"ensemble": 8}, "cost": 3}  # networks differ, and refit quickly

LEARNERS = [
    Learner("ann", OneLayerNetwork, title="Neural network", family="network", description=ONE_LAYER, cost=0.2),
    Learner(
        "ann-tuned",
        OneLayerNetwork,
        title="Neural network, tuned",
        space=network_space(30, 0.001),
        description=ONE_LAYER,
        **TWIN,
    ),
    Learner("mlp", TwoLayerNetwork, title="Multilayer perceptron", family="network", description=TWO_LAYERS, cost=0.3),
    Learner(
        "mlp-tuned",
        TwoLayerNetwork,
        title="Multilayer perceptron, tuned",
        space=network_space(15, 0.3),
        description=TWO_LAYERS,
        **TWIN,
    ),
]
