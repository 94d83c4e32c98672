"""The shapes, types and index ranges of the arrays in a table model's regressions.

Their modules are imported only when one is checked, so that other models need no Numba.
"""

from typing import Any

from multicond.storage.checker import Checker


def conditionals(fitted: Any, n_values: list[int | None], n_folds: int) -> None:
    """Check a model's ``Conditionals``. ``n_values`` has each category's count, or else None."""
    check, basis = Checker(fitted), fitted.basis
    check.length("columns", len(n_values))
    Checker(basis).length("columns", len(n_values))
    for features, count in zip(basis.columns, n_values, strict=True):
        _curves(features) if count is None else _values_and_shares(features, count)
    check.require(
        len(basis.sources) == fitted.n_features, "basis", "has another number of features"
    )
    check.sizes["lines"] = 1 + int(basis.are_lines.sum())
    check(precisions="float32[lines, lines]")

    for column, count in zip(fitted.columns, n_values, strict=True):
        own = Checker(column)
        own(atoms="float64[atoms*]", sharpness="float")
        n_outcomes = len(column.atoms) + (column.rest is not None)
        has_choice = column.choice is not None
        own.require(n_outcomes > 1 if has_choice else n_outcomes == 1, "atoms", "do not fit choice")
        if has_choice:
            _regression(column.choice, n_outcomes, len(basis.sources), n_folds)
        if count is not None:
            own.indices("atoms", count)
        if column.rest is not None and count is not None:
            _values_and_shares(column.rest, count)
        elif column.rest is not None:
            _amount(column.rest, len(basis.sources), n_folds)


def _values_and_shares(record: Any, n_values: int) -> None:
    check = Checker(record)
    check(values="float64[values*]", shares="float64[values*]")
    check.indices("values", n_values)


def _curves(curves: Any) -> None:
    check = Checker(curves)
    check(knots="float64[knots]", spikes="float64[spikes*]", centre="float", scale="float")
    check.sizes["functions"] = curves.n_functions
    check(mixing="float64[features*, functions]")
    names = "unit", "least", "greatest", "low_fence", "high_fence"
    Checker(curves.shape)(**dict.fromkeys(names, "float"))


def _amount(amount: Any, n_features: int, n_folds: int) -> None:
    from multicond.models.tables.chained_equations.noise import N_POINTS

    Checker(amount)(unit="float", centre="float", scale="float", degrees_of_freedom="float")
    _regression(amount.regression, 1, n_features, n_folds)
    Checker(amount.noise)(predictions="float64[strata]", residuals=f"float64[strata, {N_POINTS}]")
    Checker(amount.tail)(scale="float", degrees_of_freedom="float")
    Checker(amount.support)(known="float64[values]", low="float", high="float", decimals="int?")


def _regression(regression: Any, n_outputs: int, n_features: int, n_folds: int) -> None:
    from multicond.models.tables.chained_equations.learning import N_SHIFTS
    from multicond.models.tables.chained_equations.regressors import PRODUCTS

    regressors = Checker(regression.regressors)
    regressors(features="int64[features]", products="int64[products*, 2]")
    regressors.indices("features", n_features)
    regressors.indices("products", regressors.sizes["features"])
    size = regressors.sizes["size"] = regressors.sizes["features"] + regressors.sizes["products*"]
    regressors(groups="int64[size]")
    regressors.indices("groups", size + PRODUCTS + 1)
    Checker(regression, size=size, outputs=n_outputs, folds=n_folds)(
        mean="float64[outputs, size]",
        root="float32[size, size]",
        scales="float64[outputs, size]",
        shifts=f"float64[{N_SHIFTS}, outputs, size]",
        by_fold="float64[folds, outputs, size]",
    )
