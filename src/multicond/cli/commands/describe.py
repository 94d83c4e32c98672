"""``multicond describe``: one page that explains a table and its model."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from sklearn.base import is_classifier

import multicond
from multicond.cli.arguments import reporting_model_problems
from multicond.cli.describing import prediction
from multicond.cli.describing.columns import column_cards, with_blanks
from multicond.cli.describing.dependence import find_dependence
from multicond.cli.describing.words import percent, shortened
from multicond.cli.input_rows import InputFile, InputRows
from multicond.cli.odd_rows import OddRows, find_odd_rows
from multicond.cli.outputs import check_output
from multicond.cli.saved_model import SavedModel
from multicond.files.texts import cell_text
from multicond.files.types.notation import Notation
from multicond.preprocessing import as_text
from multicond.utils.atomic import write_text
from multicond.utils.errors import InputError, counted

DEFAULT_FILE = Path("report.html")
GENERATOR = "multicond describe"
MAX_ROWS, N_CELLS_SHOWN = 100_000, 24
MOST_ODD_ROWS, FEWEST_ODD_ROWS = 10, 5


def run(arguments: Namespace) -> int:
    out = arguments.out or DEFAULT_FILE
    check_output(out, arguments.data, arguments.model)
    if out.suffix.lower() not in ("", ".html", ".htm"):
        raise InputError(f"describe writes a web page, so --out must end in .html, unlike {out}.")
    if not arguments.out and out.is_file() and GENERATOR.encode() not in out.read_bytes():
        raise InputError(f"There is a {out} from something else. Name the page with --out.")
    saved = SavedModel.open(arguments.model)
    model, file = saved.table_model("describe"), InputFile(saved, arguments, with_target=True)
    rows = file.whole(arguments.seed, MAX_ROWS)
    cards, frame = column_cards(saved, rows), with_blanks(saved, rows)
    modelled = {as_text(model.schema_.names[j]) for j in model.schema_.modelled}
    compared = [card.name for card in cards if card.name in modelled or card.role == "predicted"]
    importances = pd.Series(dtype=float)
    if saved.target:
        importances = prediction.importances(model)
        importances[as_text(saved.target.name)] = np.inf
    dependence = find_dependence(frame[compared], importances)
    with reporting_model_problems():
        odd = find_odd_rows(saved, rows, MOST_ODD_ROWS)
        about_label = _about_label(saved, rows, dependence.related)
    pages = Environment(
        loader=PackageLoader("multicond.cli.describing", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"counted": counted, "percent": percent}
    page = pages.get_template("page.html.jinja").render(
        generator=f"{GENERATOR} {multicond.__version__}",
        file=arguments.data.name,
        n_rows=len(frame),
        is_sample=any(notice.startswith("Took a random sample") for notice in file.notices),
        notices=file.notices,
        cards=cards,
        dependence=dependence,
        rules=[(rule.text, int(odd.broken[rule.text].sum())) for rule in model.rules_],
        n_suspect=odd.n_suspect,
        odd_rows=_odd_rows(odd, rows, [name for name in compared if name not in saved.texts]),
        **about_label,
    )
    write_text(out, page)
    print(f"Page: {out}")
    return 0


def _about_label(saved: SavedModel, rows: InputRows, related: set[str]) -> dict[str, Any]:
    model = saved.model
    if not saved.target:
        gain = None if model.oof_baseline_ is None else model.oof_baseline_ - model.oof_score_
        return {"label": None, "times_likelier": gain and np.exp(gain)}
    label, positive = as_text(saved.target.name), prediction.class_to_show(model, rows.labels)
    notations = {**saved.notation.columns, **rows.notations}
    beats_a_guess = prediction.beats_a_guess(model)
    # A few wild labels can swamp a regressor's score, but not the ranks that show a dependence.
    is_useful = beats_a_guess or (label in related and not is_classifier(model))
    return {
        "label": label,
        "has_classes": is_classifier(model),
        "beats_a_guess": beats_a_guess,
        "is_related": label in related,
        "is_on_later_rows": model.forecast_ is not None,
        "scores": prediction.scores(model, positive, notations.get(label, Notation())),
        "importances": prediction.importance_bars(model) if is_useful else [],
        "effects": prediction.effects(model, positive, notations) if is_useful else [],
    }


def _odd_rows(odd: OddRows, rows: InputRows, names: list[str]) -> list[dict[str, Any]]:
    """Return each row's entry in the listing, with the cell to blame and its first named cells."""
    entries = odd.listing.head(max(odd.n_suspect, FEWEST_ODD_ROWS)).to_dict("records")
    for rank, entry in enumerate(entries):
        shown = list(dict.fromkeys([*names[:N_CELLS_SHOWN], entry["column"]]))
        cells = rows.sheet.cells.loc[entry["row"], shown]
        entry["cells"] = {name: shortened(cell_text(cell).strip()) for name, cell in cells.items()}
        entry["n_more"] = len(set(names) - set(shown))
        entry["is_suspect"] = rank < odd.n_suspect
        entry.setdefault("rule", "")
    return entries
