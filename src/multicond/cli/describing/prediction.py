"""How well a model predicts its label, and which columns it does that from."""

import base64
import io
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from sklearn.base import is_classifier

from multicond.cli.describing.words import Bar, percent, shown
from multicond.files.types.notation import Notation
from multicond.plots import plot_effect
from multicond.preprocessing import as_text
from multicond.utils.rare_classes import rare_class

N_IMPORTANT, N_EFFECTS, LEAST_SHARE = 12, 6, 0.01
LEAST_GAIN = 0.01
"""A model must beat a plain guess by this share of its loss, or nothing is said to matter."""
STYLE: Any = {"font.size": 10, "axes.spines.top": False, "axes.spines.right": False}
STYLE |= {"svg.hashsalt": "multicond", "text.usetex": False}


@dataclass(frozen=True)
class Score:
    title: str
    bars: list[Bar]
    explanation: str


@dataclass(frozen=True)
class Effect:
    name: str
    picture: str
    """An SVG file in base 64."""
    notes: list[str]


def beats_a_guess(model: Any) -> bool:
    baseline = model.oof_baseline_
    return baseline is None or not model.oof_score_ > (1 - LEAST_GAIN) * baseline


def class_to_show(model: Any, labels: pd.Series | None) -> Any:
    """Return the class that the user named, or else a rare one, or else None."""
    if not is_classifier(model):
        return None
    rare = None if labels is None else rare_class(labels[labels.isin(model.classes_)])
    return rare if model.pos_label is None else model.pos_label


def scores(model: Any, positive: Any, notation: Notation) -> list[Score]:
    """Return the fit's held-out scores, each beside that of a guess. Old files lack some."""

    def beside(
        title: str, guess: str, pair: Any, text: Any, most: float, words: str
    ) -> list[Score]:
        if None in pair or np.isnan(pair).any():
            return []
        named = zip(("The model", guess), pair, (False, True), strict=True)
        return [Score(title, [Bar(n, v / most, text(v), muted) for n, v, muted in named], words)]

    if not is_classifier(model):
        errors = model.oof_score_, model.oof_baseline_
        words = "A shorter bar is better. Large misses count for more than small ones."
        most = max(filter(None, errors), default=1)
        guess = "Always the average"
        return beside("The typical miss", guess, errors, lambda e: shown(e, notation), most, words)
    accuracies = [getattr(model, f"oof_{name}accuracy_", None) for name in ("", "baseline_")]
    words = "A longer bar is better."
    found = beside(
        "Rows predicted correctly", "Always the commonest", accuracies, percent, 1, words
    )
    if positive is None and len(model.classes_) == 2:
        positive = model.classes_[1]
    if positive is None or getattr(model, "oof_auc_", None) is None:
        return found
    name, auc = as_text(positive), model.oof_auc_[model.classes_.tolist().index(positive)]
    words = (
        f"Take one row that is “{name}” and one that is not. This is how often the first is given "
        "the higher chance."
    )
    ranking = beside(
        f"Telling “{name}” from the rest", "A coin toss", (auc, 0.5), percent, 1, words
    )
    return ranking + found


def importances(model: Any) -> pd.Series:
    return pd.Series(model.feature_importances_, map(as_text, model.feature_names_in_))


def importance_bars(model: Any) -> list[Bar]:
    shares = importances(model)
    top = shares[shares >= LEAST_SHARE / 2].nlargest(N_IMPORTANT)
    bars = [Bar(name, share / top.max(), percent(share)) for name, share in top.items()]
    if bars and (rest := 1 - top.sum()) >= LEAST_SHARE / 2:
        bars.append(Bar("All the others", min(1, rest / top.max()), percent(rest), True))
    return bars


def effects(model: Any, positive: Any, notations: dict[str, Notation]) -> list[Effect]:
    """Draw the effects of the most important columns that have an axis to draw along."""
    found: list[Effect] = []
    for j in np.argsort(-model.feature_importances_, kind="stable"):
        if len(found) == N_EFFECTS or model.feature_importances_[j] < LEAST_SHARE:
            break
        field = model.schema_.fields[j]
        if j in model.schema_.modelled and (field.kind != "category" or any(field.values)):
            with warnings.catch_warnings(record=True) as caught, rc_context(STYLE):
                warnings.simplefilter("always", UserWarning)
                picture, n_lines = _picture(model, field, positive, notations)
            notes = []
            if any("font" in str(each.message) for each in caught):
                notes.append("Some letters could not be drawn in this picture.")
            if 1 < n_lines < len(getattr(model, "classes_", [])):
                notes.append(f"This shows {n_lines} of the {len(model.classes_)} kinds.")
            found.append(Effect(as_text(field.name), picture, notes))
    return found


def _picture(
    model: Any, field: Any, positive: Any, notations: dict[str, Notation]
) -> tuple[str, int]:
    figure = Figure((4, 3.1), layout="constrained")
    ax = plot_effect(model, field.name, label=positive, ax=figure.subplots())
    is_sideways, legend = field.kind == "category", ax.get_legend()
    along, across = (ax.yaxis, ax.xaxis) if is_sideways else (ax.xaxis, ax.yaxis)
    assert legend
    names, handles = legend.get_texts()[:-1], ax.lines
    legend.remove()  # The page explains the band.
    if len(names) > 1:
        own = figure.legend(handles, [""] * len(names), loc="outside upper center", ncols=2)
        own.set_frame_on(False)
        for text, name in zip(own.get_texts(), names, strict=True):
            text.set(text=name.get_text(), fontfamily=name.get_fontfamily(), parse_math=False)
    if is_sideways:
        n_rows = len(ax.get_yticks())
        for line in ax.lines:
            line.set_markersize(7 if len(names) == 1 else 4)
        ax.set_ylim(-0.5, n_rows - 0.5)
        across.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))  # The names take room.
        figure.set_figheight(max(3.1, 1 + 0.09 * n_rows * (1 + len(names))))
    # The page has the name as a heading, but a duration's label also gives its unit.
    along.label.set_visible(field.kind == "duration")
    across.label.set_text(across.get_label_text().replace("probability of", "chance of", 1))

    if is_classifier(model):
        _plain_ticks(across, Notation(suffix="%"))
    else:
        _plain_ticks(across, notations.get(as_text(model.target_.name), Notation()))
    if field.kind == "number":
        _plain_ticks(along, notations.get(as_text(field.name), Notation()))
    figure.savefig(data := io.BytesIO(), format="svg", metadata=dict.fromkeys(["Date", "Creator"]))
    return base64.b64encode(data.getvalue()).decode(), len(names)


def _plain_ticks(axis: Axis, notation: Notation) -> None:
    """Write percentages and durations as such, and large numbers in full."""
    if notation.kind == "duration":
        axis.set_major_locator(MaxNLocator(4, steps=[1, 1.8, 3, 3.6, 6, 7.2, 9, 10]))
        axis.set_major_formatter(lambda seconds, _: notation.write(seconds))
    elif notation.suffix.endswith("%"):
        axis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
    elif np.abs(axis.get_view_interval()).max() >= 10_000:
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(StrMethodFormatter("{x:,.12g}"))
