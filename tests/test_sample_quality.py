"""``sample_quality`` on samples whose faults are known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import ThreadpoolController

from multicond.metrics import sample_quality
from tests.support.ruled_table import RULES, stays

REAL, NEW = stays(300), stays(300, seed=1)


def test_new_real_rows_pass_and_copies_are_too_near():
    new = sample_quality(REAL, NEW)
    assert (new.auc, new.nearer) == pytest.approx((0.5, 0.5), abs=0.07)
    assert (new.copies, new.broken_rules.index.tolist()) == (0, RULES)
    assert not new.broken_rules.any(axis=None)
    copied = sample_quality(REAL, pd.concat([REAL[:240], NEW[:60]]))
    assert (copied.copies, copied.nearer) == pytest.approx((0.8, 0.9), abs=0.03)
    assert copied.auc == pytest.approx(0.5, abs=0.07)


def test_it_names_the_worst_column_and_pair_and_the_broken_rule(random):
    drawn = NEW.assign(points=3 * NEW["points"], region=random.permutation(NEW["region"]))
    drawn["end"] = random.permutation(drawn["end"])
    quality = sample_quality(REAL, drawn)
    assert quality.auc > 0.8
    assert (quality.columns.index[0], quality.pairs.index[0]) == ("points", ("start", "end"))
    share = (drawn["region"] != NEW["region"]).mean()
    assert quality.broken_rules.loc["city determines region"].tolist() == [0, share]
    assert f"  city determines region: {share:.1%} of drawn rows" in str(quality).splitlines()


def test_boosting_keeps_to_one_thread_and_gives_back_the_users_limit(monkeypatch):
    openmp = ThreadpoolController().select(user_api="openmp")
    fit, seen = HistGradientBoostingClassifier.fit, set()

    def limits():
        return {library["num_threads"] for library in openmp.info()}

    def watched_fit(model, X, y):
        seen.update(limits())
        return fit(model.set_params(max_iter=1), X, y)

    monkeypatch.setattr(HistGradientBoostingClassifier, "fit", watched_fit)
    with openmp.limit(limits=2):
        sample_quality(REAL[["rate"]], NEW[["rate"]])
        assert (seen, limits()) == ({1}, {2})


def test_distances_are_those_of_the_histograms():
    real = pd.DataFrame({"a": list("xxyy") * 10, "b": list("xxyy") * 10})
    quality = sample_quality(real, pd.DataFrame({"a": list("xyxy") * 10, "b": list("xxxz") * 10}))
    assert quality.columns.to_dict() == pytest.approx({"b": 0.5, "a": 0})
    # Less the margins' product, the real cells are ±1/4 and the drawn ones ±1/8.
    assert quality.pairs["a", "b"] == pytest.approx((2 / 8 + 2 / 4 + 2 / 8) / 2)


def test_identifiers_and_ordinary_gaps_do_not_give_a_sample_away(random):
    columns = ["rate", "tax", "city"]
    real = REAL[columns].mask(random.random((300, 3)) < 0.3).assign(id=np.arange(300))
    drawn = NEW[columns].assign(id=np.arange(300) + 1000)
    real["key"], drawn["key"] = ("k" + own["id"].astype(str) for own in (real, drawn))
    quality = sample_quality(real, drawn)
    assert (quality.auc < 0.6, sorted(quality.columns.index)) == (True, sorted(columns))


@pytest.mark.parametrize(
    ("drawn", "message"), [(NEW[:5], "need 20 rows"), (NEW.drop(columns="tax"), "lack.*'tax'")]
)
def test_tables_that_cannot_be_compared_are_refused(drawn, message):
    with pytest.raises(ValueError, match=message):
        sample_quality(REAL, drawn)
