"""The shapes, types and index ranges of the table models' arrays and records."""

from typing import Any

import numpy as np

from multicond.storage.checker import Checker
from multicond.storage.conditional_layouts import conditionals


def table_model(model: Any, check: Checker, n_classes: int = 1, n_targets: int = 0) -> None:
    """Check what all table models have. ``n_targets`` is 1 if the target is a number."""
    n_levels = _schema(model.schema_, model.n_features_in_)
    ensemble = Checker(model.ensemble_)
    ensemble(weights="float64[kinds]")
    check.sizes["kinds"] = n_kinds = ensemble.sizes["kinds"]
    is_full = set(map(len, model.ensemble_.members)) == {n_kinds}
    ensemble.require(is_full, "members", f"does not have {n_kinds} members in each fold")
    for _, member in model.ensemble_:
        _member(member, n_levels, n_classes, n_targets)
    if model.conditionals_ is None:  # Release 0.2 had no regressions.
        return
    fields, n_folds = (
        [model.schema_.fields[j] for j in model.schema_.modelled],
        len(model.ensemble_.members),
    )
    n_values = [len(field.values) if field.kind == "category" else None for field in fields]
    if hasattr(model, "target_"):
        n_values.append(None if n_targets else n_classes)
    conditionals(model.conditionals_, n_values, n_folds)
    check(fill_blend_=f"float64[2, {len(fields)}]")
    if model.fold_rule_ is not None:
        Checker(model.fold_rule_)(salt="int", cuts=f"float64[{n_folds - 1}]")


def table_classifier(model: Any, check: Checker) -> None:
    check(classes_="any[classes]", base_value_="float64[classes]")
    table_model(model, check, n_classes=len(model.classes_))
    check(blend_="float64[kinds]", feature_importances_="float64[features]")


def table_regressor(model: Any, check: Checker) -> None:
    table_model(model, check, n_targets=1)
    _numbers(model.target_column_)
    names = "lowest", "highest", "factor", "power", "base_factor", "stretch"
    Checker(model.mean_calibration_)(**dict.fromkeys(names, "float"))
    Checker(model.target_warp_)(scores="float64[knots]", values="float64[knots]")
    check(
        blend_="float64[kinds]",
        feature_importances_="float64[features]",
        calibration_="float64[3, 101]",
        base_value_="float",
        target_mean_="float",
        target_scale_="float",
    )


def _schema(schema: Any, n_fields: int) -> np.ndarray:
    """Check a schema, and return the number of levels or bins of each of its columns."""
    check = Checker(schema, fields=n_fields)
    check.length("fields", n_fields)
    check(modelled="int64[modelled]", constants="float64[fields]", had_gaps="bool[fields]")
    check.indices("modelled", n_fields)
    check.require((np.diff(schema.modelled) > 0).all(), "modelled", "is not in increasing order")
    is_modelled = {each.field for each in schema.derived} <= set(schema.modelled.tolist())
    check.require(is_modelled, "derived", "refers to a field that is not modelled")
    check.length("columns", len(schema.modelled) + len(schema.derived))
    fields = [schema.fields[j] for j in schema.modelled] + [None] * len(schema.derived)
    for field, column in zip(fields, schema.columns, strict=True):
        if field is not None and field.kind == "category":
            _categories(column, len(field.values))
        else:
            _numbers(column)
    return np.array([len(column.shares) for column in schema.columns])


def _categories(column: Any, n_values: int) -> None:
    check = Checker(column, values=n_values)
    check(levels="int64[values]", value_shares="float64[values]")
    check.indices("levels", n_values, start=-1)  # A value that no training row had is a gap.


def _numbers(column: Any) -> None:
    Checker(column)(
        lows="float64[bins]",
        highs="float64[bins]",
        means="float64[bins]",
        shares="float64[bins]",
        knots="float64[knots]",
        warped_knots="float64[knots]",
        quantiles="float64[1025]",
    )


def _member(member: Any, n_levels: np.ndarray, n_classes: int, n_targets: int) -> None:
    from multicond.kernels.lanes import LANES  # Here, so that other models need no Numba.

    check = Checker(member)
    check(log_weights="float32[components]", owners="int64[components]")
    check.indices("owners", n_classes)
    width = len(member.owners)
    check.require(width % LANES == 0, "owners", f"has a length that is no multiple of {LANES}")

    levels, gaussians = (
        Checker(part, components=width) for part in (member.levels, member.gaussians)
    )
    levels(columns="int64[columns*]")
    gaussians(columns="int64[columns*]")
    columns = np.sort(np.append(member.levels.columns, member.gaussians.columns))
    is_partition = np.array_equal(columns, np.arange(len(n_levels)))
    check.require(is_partition, "levels", "and gaussians do not hold each column once")

    starts = np.append(0, np.cumsum(1 + n_levels[member.levels.columns]))  # A gap has a row too.
    levels.sizes |= {"starts": len(starts), "rows": int(starts[-1])}
    effects = "float32[rows, components]" if n_targets else "float32[0, 0]"
    levels(
        starts="int64[starts]",
        log_probabilities="float32[rows, components]",
        effects=effects,
        effect_variances=effects,
    )
    is_aligned = np.array_equal(member.levels.starts, starts)
    levels.require(is_aligned, "starts", "does not match the columns' numbers of levels")

    gaussians.sizes["size"] = n_targets + len(member.gaussians.columns)
    gaussians(
        means="float32[size, components]",
        precisions="float32[size, size, components]",
        half_log_determinants="float32[components]",
    )
