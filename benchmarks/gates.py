"""Time to the same held-out quality.

Each side has some settings, and is stopped after more and more steps. Its time is that of the
quickest setting and stopping point whose validation score reaches the goal. Test rows choose
nothing: they only confirm that the two sides are then as good as each other. Times and scores are
means over the seeds. A time is the processor's, and a higher score is better.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from benchmarks.rows import Ratio

SEEDS = 0, 1, 2

Fit = Callable[[int, int], Any]
"""Given a number of steps and a seed, return a fitted model."""
Score = Callable[[Any], tuple[float, float]]
"""Given a model, return its validation and its test score."""


class Point(NamedTuple):
    """One setting, stopped after some steps."""

    setting: str
    steps: int
    seconds: float
    validation: float
    test: float


def ladder(first: int, last: int, growth: float = 1.3) -> list[int]:
    """Return numbers of steps that grow by a fixed factor."""
    steps = [first]
    while steps[-1] < last:
        steps.append(min(last, max(steps[-1] + 1, round(growth * steps[-1]))))
    return steps


def measure(setting: str, fit: Fit, score: Score, steps: int, seeds: Any = SEEDS) -> Point:
    """Fit once for each seed. Scoring is not timed."""
    results = []
    for seed in seeds:
        began = time.process_time()
        model = fit(steps, seed)
        results.append((time.process_time() - began, *score(model)))
    return Point(setting, steps, *np.mean(results, axis=0).tolist())


def curve(
    setting: str, fit: Fit, score: Score, steps: Iterable[int], seeds: Any = SEEDS
) -> Iterator[Point]:
    """Yield a point for each number of steps, as it is asked for, after a fit to warm up."""
    steps = list(steps)
    fit(steps[0], SEEDS[0])
    return (measure(setting, fit, score, each, seeds) for each in steps)


def curves(fits: Mapping[str, Fit], score: Score, steps: list[int]) -> Iterator[Iterator[Point]]:
    """Yield the curve of each setting."""
    return (curve(setting, fit, score, steps) for setting, fit in fits.items())


def quickest(curves: Iterable[Iterable[Point]], goal: float) -> Point:
    """Return the quickest point that reaches the goal in validation, or else the best one.

    A curve is abandoned once it is slower than one that has reached the goal.
    """
    reached, short_of_it = [], []
    for points in curves:
        for point in points:
            (reached if point.validation >= goal else short_of_it).append(point)
            if any(point.seconds >= other.seconds for other in reached):
                break
    if reached:
        return min(reached, key=lambda point: point.seconds)
    return max(short_of_it, key=lambda point: point.validation)


class Gate(NamedTuple):
    """What both sides must reach for their ratio to count."""

    quality: str
    goal: float
    """In validation."""
    slack: float
    """How far our test score may be below the peer's, since neither was stopped by it."""
    floor: float
    """The test score of something that has learnt nothing, which both sides must beat."""

    def ratio(self, work: str, peer: str, ours: Point, theirs: Point, target: float) -> Ratio:
        print(f"  {self}\n  ours: {ours}\n  peer: {theirs}", flush=True)
        have_learnt = all(p.validation >= self.goal and p.test > self.floor for p in (ours, theirs))
        return Ratio(
            work,
            f"{peer}, {theirs.setting}" if theirs.setting else peer,
            (ours.seconds, theirs.seconds),
            target,
            f"{self.quality} {ours.test:.3f} / {theirs.test:.3f}".replace(" -", " −"),
            sound=have_learnt and ours.test >= theirs.test - self.slack,
        )
