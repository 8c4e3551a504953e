"""A deep network, trained by Adam."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Self

import numpy as np

from frpbench import Array, Learner
from frpbench_learners.networks import backward, forward, unpack

BATCH = 200
PATIENCE, LEAST_GAIN = 10, 1e-4  # training outlasts this many epochs in a row that gain less in the loss
MEAN_DECAY, SQUARE_DECAY, EPSILON = 0.9, 0.999, 1e-8


@dataclass
class DeepNetwork:
    """The method of scikit-learn's MLPRegressor, which spends most of a small fit on checks and lists of arrays."""

    hidden: tuple[int, ...]
    alpha: float
    learning_rate: float
    epochs: int
    random_state: int | None = None

    def fit(self, x: Array, y: Array) -> Self:
        generator = np.random.RandomState(self.random_state)
        self.sizes_ = [x.shape[1], *self.hidden, 1]
        start = [math.sqrt(6 / (a + b)) * generator.uniform(-1, 1, (a + 1) * b) for a, b in pairwise(self.sizes_)]
        weights = np.concatenate(start).astype(np.float32)
        best, idle = math.inf, 0
        for loss in self._train(weights, x.T.astype(np.float32), y.astype(np.float32), generator):
            idle = idle + 1 if loss > best - LEAST_GAIN else 0
            best = min(best, loss)
            if idle > PATIENCE:
                break
        self.weights_ = weights.astype(float)
        return self

    def _train(self, weights: Array, x: Array, y: Array, generator: np.random.RandomState) -> Iterator[float]:
        """Changes the weights in place, and yields each epoch's loss."""
        gradient, mean, square, penalties = np.zeros((4, len(weights)), np.float32)
        layers, gradients = unpack(weights, self.sizes_), unpack(gradient, self.sizes_)[::-1]
        for matrix, _ in unpack(penalties, self.sizes_):
            matrix[:] = self.alpha
        order, steps = np.arange(len(y)), count(1)
        for _ in range(self.epochs):
            generator.shuffle(order)
            loss = 0.0
            for first in range(0, len(y), BATCH):
                batch = order[first : first + BATCH]
                outputs = forward(layers, x.take(batch, axis=1))
                errors = outputs[-1] - y[batch]
                shrinkage = penalties * weights
                loss += float(errors[0] @ errors[0] + shrinkage @ weights) / 2
                backwards = backward(layers, outputs, errors)
                for (matrix, bias), (below, sensitivity) in zip(gradients, backwards, strict=True):
                    np.matmul(below, sensitivity.T, out=matrix)
                    sensitivity.sum(axis=1, out=bias)
                gradient += shrinkage
                gradient /= len(batch)
                weights -= self.learning_rate * _adam_step(gradient, mean, square, next(steps))
            yield loss / len(y)

    def predict(self, x: Array) -> Array:
        return forward(unpack(self.weights_, self.sizes_), x.T)[-1][0]


def _adam_step(gradient: Array, mean: Array, square: Array, number: int) -> Array:
    """It updates the two moving averages in place."""
    mean += (1 - MEAN_DECAY) * (gradient - mean)
    square += (1 - SQUARE_DECAY) * (gradient * gradient - square)
    unbiased = math.sqrt(1 - SQUARE_DECAY**number) / (1 - MEAN_DECAY**number)
    return unbiased * mean / (np.sqrt(square) + EPSILON)


def deep_network(
    layers: int = 5, neurons: int = 20, alpha: float = 0.3, learning_rate: float = 0.005, epochs: int = 200
) -> DeepNetwork:
    if min(neurons, epochs) < 1 or min(layers, alpha) < 0 or learning_rate <= 0:
        raise ValueError("neurons, epochs and learning_rate must be above 0, and layers and alpha at least 0")
    return DeepNetwork((neurons,) * layers, alpha, learning_rate, epochs)


LEARNERS = [
    Learner(
        "dnn",
        deep_network,
        title="Deep neural network",
        family="network",
        description="Five layers of 20 tanh units, trained by Adam.",
    )
]
