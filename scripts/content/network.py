"""Fits the network that scorer.rs runs: one hidden layer, by AdamW on the cross-entropy."""

from dataclasses import dataclass

import numpy as np

UNITS = 32
STEPS, BATCH = 12000, 256
RATE, DECAY = 4e-3, 0.6
# The share of inputs that each step hides, so that no single name or tag decides.
DROPOUT = 0.2


@dataclass
class Lesson:
    """The blocks of one page: their inputs, the share of each that is content, and how much each counts."""

    rows: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


def train(lessons: list[Lesson], seed: int = 0) -> bytes:
    """The weights, in the format that scorer.rs describes."""
    random = np.random.default_rng(seed)
    rows = np.concatenate([it.rows for it in lessons])
    labels = np.concatenate([it.labels for it in lessons]).astype(np.float32)
    weights = np.concatenate([it.weights for it in lessons])
    batches = random.choice(len(rows), (STEPS, BATCH), p=weights / weights.sum())
    sample = rows[batches[:400].ravel()].astype(np.float32)
    # A rare input is not blown up to the size of a common one.
    mean, scale = sample.mean(0), np.maximum(sample.std(0), np.maximum(sample.max(0), 1) / 4)
    width = rows.shape[1]
    starts = [random.normal(0, 0.5 / width**0.5, (width, UNITS)), np.zeros(UNITS), random.normal(0, 0.1, UNITS), [0]]
    hidden, biases, output, bias = parameters = [np.array(it, np.float32) for it in starts]
    moments = [(np.zeros_like(it), np.zeros_like(it)) for it in parameters]
    masks = ((random.random((16 * BATCH, width)) > DROPOUT) / (1 - DROPOUT)).astype(np.float32)
    for step, batch in enumerate(batches):
        inputs = (rows[batch] - mean) / scale * masks[random.integers(15 * BATCH) :][:BATCH]
        units = np.maximum(inputs @ hidden + biases, 0)
        errors = (1 / (1 + np.exp(-(units @ output + bias))) - labels[batch]) / BATCH
        unit_errors = np.outer(errors, output) * (units > 0)
        slopes = [inputs.T @ unit_errors, unit_errors.sum(0), units.T @ errors, errors.sum()]
        rate = RATE * min(step / 50, 1 - step / STEPS)
        for parameter, slope, (first, second), decay in zip(parameters, slopes, moments, (DECAY, 0, DECAY, 0)):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope * slope - second)
            parameter -= rate * (first / (np.sqrt(second) + 1e-8) + decay * parameter)
    hidden = hidden / scale[:, None]
    return np.concatenate([hidden.ravel(), biases - mean @ hidden, output, bias]).astype("<f4").tobytes()
