"""The max-margin tagger beside CRFsuite's five algorithms, with dicts of features in."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pycrfsuite

from benchmarks import sentences
from benchmarks.gates import SEEDS, Gate, Point, curve, ladder, quickest
from benchmarks.measuring import calibration_error, in_turn
from benchmarks.rows import Quality, Ratio, Row
from benchmarks.sentences import Sentences
from multicond import MaxMarginTagger
from multicond.metrics import chunk_f1

NEAR_ENOUGH = 0.002
# Once one setting has reached the goal, the others are stopped when they take longer.
PEER_SETTINGS = {
    **{f"pa, c = {c}": ("pa", {"c": c}) for c in (0.01, 0.003, 1)},
    **{f"l2sgd, c2 = {c2}": ("l2sgd", {"c2": c2}) for c2 in (1, 0.3)},
    "ap": ("ap", {}),
    **{f"arow, variance = {v}": ("arow", {"variance": v}) for v in (0.001, 0.03)},
    **{f"lbfgs, c2 = {c2}": ("lbfgs", {"c2": c2}) for c2 in (0.3, 1)},
}
OUR_PENALTIES = 0.1, 0.03, 0.3


class Peer:
    """CRFsuite. It reads the sentences once, and that time is added to each of its fits."""

    def __init__(self, train: Sentences) -> None:
        began, self.trainer = time.process_time(), pycrfsuite.Trainer(verbose=False)
        for tokens, tags in zip(*train, strict=True):
            self.trainer.append(tokens, tags)
        self.reading = time.process_time() - began

    def fit(self, setting: str, steps: int, _seed: int) -> "PeerModel":
        """It has no seed, but its online algorithms shuffle anew in each fit."""
        algorithm, params = PEER_SETTINGS[setting]
        self.trainer.select(algorithm)
        self.trainer.set_params(
            params | {"max_iterations": steps, "feature.possible_transitions": True}
        )
        with tempfile.TemporaryDirectory() as folder:
            self.trainer.train(str(path := Path(folder, "model")))
            return PeerModel(path.read_bytes())


class PeerModel:
    def __init__(self, stored: bytes) -> None:
        self.stored, self.tagger = stored, pycrfsuite.Tagger()
        self.tagger.open_inmemory(stored)

    def predict(self, X: Any) -> list[list[str]]:
        return [self.tagger.tag(tokens) for tokens in X]

    def predict_marginals(self, X: Any) -> Iterator[list[dict[str, float]]]:
        tags = self.tagger.labels()
        for tokens in X:
            self.tagger.set(tokens)
            yield [{tag: self.tagger.marginal(tag, i) for tag in tags} for i in range(len(tokens))]


def _accuracy(truth: Any, guess: Any) -> float:
    return float(np.mean(np.concatenate(truth) == np.concatenate(guess)))


def _calibration_error(model: Any, part: Sentences) -> float:
    table = pd.DataFrame(chain.from_iterable(model.predict_marginals(part.X)))
    return calibration_error(table.to_numpy(), table.columns.to_numpy(), np.concatenate(part.y))


def _n_illegal(predictions: list[list[str]]) -> int:
    pairs = chain.from_iterable(pairwise(["O", *tags]) for tags in predictions)
    return sum(after[0] == "I" and before[2:] != after[2:] for before, after in pairs)


def _race(fits: dict[str, Any], score: Any, steps: list[int], goal: float) -> Point:
    """Find the quickest setting with one seed, and then its stopping point with all."""
    screened = (curve(name, fit, score, steps[::2], SEEDS[:1]) for name, fit in fits.items())
    name, enough, *_ = quickest(screened, goal)
    return quickest([curve(name, fits[name], score, [n for n in steps if 2 * n > enough])], goal)


def _compare(name: str, parts: tuple[Sentences, ...], is_chunked: bool) -> Iterator[Row]:
    train, validation, test = parts
    quality, metric = ("chunk F1", chunk_f1) if is_chunked else ("accuracy", _accuracy)
    scheme, peer = "BIO" if is_chunked else None, Peer(train)

    def score(model: Any) -> tuple[float, float]:
        return tuple(metric(part.y, model.predict(part.X)) for part in (validation, test))

    def fit(C: float, steps: int, seed: int) -> MaxMarginTagger:
        return MaxMarginTagger(C, scheme=scheme, max_iter=steps, random_state=seed).fit(*train)

    # The best tuned score is that of a CRF or of an online learner, trained to a plateau.
    crfs = [peer.fit(each, 120, 0) for each in PEER_SETTINGS if each.startswith("lbfgs")]
    crf = max(crfs, key=lambda model: score(model)[0])
    commonest = pd.Series(np.concatenate(train.y)).mode()[0]
    floor = metric(test.y, [[commonest] * len(tags) for tags in test.y])
    online = [peer.fit(each, 30, 0) for each in ("ap", "pa, c = 0.01")]
    best = max(score(model)[0] for model in (crf, *online))
    gate = Gate(quality, best - NEAR_ENOUGH, 2 * NEAR_ENOUGH, floor)

    steps = ladder(3, 120, 1.35)
    theirs = _race({s: partial(peer.fit, s) for s in PEER_SETTINGS}, score, steps, gate.goal)
    ours = _race({f"C = {C}": partial(fit, C) for C in OUR_PENALTIES}, score, steps, gate.goal)
    theirs = theirs._replace(seconds=theirs.seconds + peer.reading)
    yield gate.ratio(f"tagger, {name}: fit", "CRFsuite", ours, theirs, 3 if is_chunked else 2)

    default = MaxMarginTagger(scheme=scheme, random_state=0).fit(*train)
    seconds, tagged = in_turn(partial(default.predict, test.X), partial(crf.predict, test.X))
    scores = [metric(test.y, each) for each in tagged]
    yield Ratio(
        f"tagger, {name}: predict",
        "CRFsuite",
        tuple(seconds),
        1,
        "{} {:.3f} / {:.3f}".format(quality, *scores),
        sound=scores[0] >= scores[1] - gate.slack,
    )

    best_calibrated = min(crfs, key=partial(_calibration_error, part=validation))
    errors = [_calibration_error(model, test) for model in (default, crf, best_calibrated)]
    yield Quality(
        "Marginals on {}: calibration error {:.3f}. CRFsuite's is {:.3f} if it is tuned for {}, "
        "and {:.3f} if for calibration.".format(name, *errors[:2], quality, errors[2]),
        sound=errors[0] <= min(errors[1:]) + 0.01,
    )
    if is_chunked:
        free = default.set_params(scheme=None).predict(test.X)
        yield Quality(
            "Illegal transitions on {}: {} with the scheme, {} without, {} from CRFsuite.".format(
                name, *map(_n_illegal, (tagged[0], free, tagged[1]))
            )
        )


def ocr() -> Iterator[Row]:
    yield from _compare("OCR", sentences.ocr(), is_chunked=False)


def conll2000() -> Iterator[Row]:
    yield from _compare("CoNLL-2000", sentences.conll2000(), is_chunked=True)
