"""A small network that boils a sample's features down to the two numbers that the HMM observes."""

import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from saccadia.attention.eye.features import FEATURE_COUNT
from saccadia.attention.eye.recordings import ARTEFACT
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.settings import Settings

EPOCHS = 12
_HIDDEN = (128, 48)
_CLASSES = ARTEFACT + 1
# Saccades shade into their overshoots, so an artefact counts only half against one.
_ARTEFACT_WEIGHT = 0.5


class Layer(Settings):
    """An affine map."""

    weights: tuple[tuple[float, ...], ...]
    """Inputs × outputs."""
    biases: tuple[float, ...]


class Network(Settings):
    """A perceptron with rectified units, which scores each mode and artefacts."""

    low: tuple[float, ...] = Field(min_length=FEATURE_COUNT, max_length=FEATURE_COUNT)
    high: tuple[float, ...] = Field(min_length=FEATURE_COUNT, max_length=FEATURE_COUNT)
    """Features are clipped to the range met in training, beyond which a network says anything."""
    layers: tuple[Layer, ...]

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        width = FEATURE_COUNT
        for layer in self.layers:
            if [len(row) for row in layer.weights] != [len(layer.biases)] * width:
                raise ValueError("the layers' sizes do not fit together")
            width = len(layer.biases)
        if width != _CLASSES:
            raise ValueError(f"the last layer must have {_CLASSES} outputs, not {width}")
        return self

    @cached_property
    def observe(self) -> Callable[[Array], Array]:
        """Maps n rows of features to (n, 2): the evidence for a saccade, and for pursuit.

        Each is a log odds, compressed so that a few Gaussians can cover its long tails.
        """
        low, high = np.array([self.low, self.high], np.float32)
        *hidden, last = [
            (np.array(layer.weights, np.float32), np.array(layer.biases, np.float32))
            for layer in self.layers
        ]

        def observe(features: Array) -> Array:
            values = np.clip(features, low, high)
            for weights, biases in hidden:
                values = np.maximum(values @ weights + biases, 0)
            fixation, saccade, pursuit, artefact = (values @ last[0] + last[1]).T.astype(float)
            rest = np.logaddexp(
                np.logaddexp(fixation, pursuit), artefact + np.log(_ARTEFACT_WEIGHT)
            )
            observed: Array = np.arcsinh(np.column_stack([saccade - rest, pursuit - fixation]) / 2)
            return observed

        return observe


def train_network(
    features: Array, labels: Array, rng: np.random.Generator, advance: Callable[[], object]
) -> Network:
    """Train on labelled rows, which are standardised in place. Calls `advance` every epoch."""
    low, high = np.quantile(features[:: 1 + len(features) // 50_000], [0.0005, 0.9995], axis=0)
    np.clip(features, low, high, out=features, casting="same_kind")
    mean, spread = features.mean(axis=0), features.std(axis=0) + np.float32(0.05)
    features -= mean
    features /= spread

    state = np.random.RandomState(rng.integers(2**32))
    perceptron = MLPClassifier(
        _HIDDEN,
        solver="sgd",
        alpha=0.03,
        batch_size=256,
        max_iter=1,
        warm_start=True,
        random_state=state,
    )
    for epoch in range(EPOCHS):
        # Each `fit` goes on from the last one's weights, so the step can shrink to nothing.
        perceptron.set_params(learning_rate_init=0.05 * (1 - epoch / EPOCHS) ** 2)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            perceptron.fit(features, labels)
        advance()

    weights, biases = list(perceptron.coefs_), list(perceptron.intercepts_)
    weights[0] = weights[0] / spread[:, None]
    biases[0] = biases[0] - mean @ weights[0]
    if len(perceptron.classes_) < _CLASSES:
        # Labels without artefacts: that output is there, and never wins.
        weights[-1] = np.pad(weights[-1], ((0, 0), (0, 1)))
        biases[-1] = np.append(biases[-1], -100)
    layers = [
        Layer(weights=_plain(w), biases=_plain(b)) for w, b in zip(weights, biases, strict=True)
    ]
    return Network(low=_plain(low), high=_plain(high), layers=tuple(layers))


def _plain(values: Array) -> Any:
    """Return nested lists of numbers, rounded so that the model's file stays small."""
    return values.astype(float).round(5).tolist()
