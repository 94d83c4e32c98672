"""Rubin's rules: one result from the analyses of several completions of a table."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats


def pool(
    estimates: Any, variances: Any, *, complete_df: float | None = None, level: float = 0.95
) -> pd.DataFrame:
    """Combine the estimates from multiple imputations by Rubin's rules.

    With m draws, let W be the mean of the variances and B the variance of the estimates. The
    pooled variance is T = W + (1 + 1/m) B. The interval is from Student's t, with the degrees of
    freedom of Barnard and Rubin (1999).

    Parameters
    ----------
    estimates : DataFrame or array-like of shape (n_draws,) or (n_draws, n_quantities)
        What each completed table gave, such as a regression's coefficients. It may be a list of
        Series or dicts, whose labels then name the quantities.
    variances : DataFrame or array-like of the same shape
        The squares of their standard errors. If both arguments have labels, they are matched.
    complete_df : float, default=None
        The degrees of freedom that the analysis would have with no gaps, such as the number of
        rows minus the number of coefficients. By default it is infinite, which suits large tables.
    level : float, default=0.95
        The confidence level of the intervals.

    Returns
    -------
    pooled : DataFrame of shape (n_quantities, 6)
        The columns are ``estimate``, ``std_error``, ``lower``, ``upper``, ``df`` (the degrees of
        freedom) and ``missing_information`` (the fraction of information that the gaps cost).

    Examples
    --------
    >>> pooled = pool([{"slope": 0.7}, {"slope": 0.8}, {"slope": 0.9}], [0.01, 0.01, 0.01])
    >>> pooled[["estimate", "std_error", "missing_information"]].round(2)
           estimate  std_error  missing_information
    slope       0.8       0.15                 0.67
    """
    if not (isinstance(level, Real) and 0 < level < 1):
        raise ValueError(f"level must lie between 0 and 1, such as 0.95; got {level!r}.")
    if not (complete_df is None or (isinstance(complete_df, Real) and complete_df > 0)):
        raise ValueError(f"complete_df must be a positive number; got {complete_df!r}.")
    estimates, variances = _matched(
        _by_draw(estimates, "estimates"), _by_draw(variances, "variances")
    )
    if (n_draws := len(estimates)) < 2:
        raise ValueError(f"Pooling needs the estimates of at least 2 draws; got {n_draws}.")
    if (variances < 0).any(axis=None):
        raise ValueError("variances must not be negative.")

    between = (1 + 1 / n_draws) * estimates.var()
    total = variances.mean() + between
    share_between = (between / total).fillna(0)
    inverse_df = share_between**2 / (n_draws - 1)
    if complete_df is not None and np.isfinite(complete_df):
        observed_df = complete_df * (complete_df + 1) / (complete_df + 3) * (1 - share_between)
        inverse_df += 1 / observed_df
    df, estimate, error = 1 / inverse_df, estimates.mean(), np.sqrt(total)
    # With no degrees of freedom, the data say nothing about the quantity.
    margin = (stats.t.ppf((1 + level) / 2, df) * error).where(df > 0, np.inf)
    return pd.DataFrame(
        {
            "estimate": estimate,
            "std_error": error,
            "lower": estimate - margin,
            "upper": estimate + margin,
            "df": df,
            "missing_information": share_between + (1 - share_between) * 2 / (df + 3),
        }
    )


def _by_draw(values: Any, name: str) -> pd.DataFrame:
    """Return a frame with a row for each draw and a column for each quantity."""
    if isinstance(values, Mapping):
        raise ValueError(f"{name} must be a list with an entry for each draw, and not a dict.")
    try:
        frame = values if isinstance(values, pd.DataFrame) else pd.DataFrame(list(values))
        frame = frame.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must hold one number, or one row of numbers, for each draw ({error})."
        ) from error
    if not np.isfinite(frame).all(axis=None):
        raise ValueError(f"{name} must have a finite value for every quantity in every draw.")
    return frame


def _matched(estimates: pd.DataFrame, variances: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give both frames the same columns: by label if both have labels, and else by position."""
    if estimates.shape != variances.shape:
        raise ValueError(
            f"estimates and variances must have the same shape; got {estimates.shape} and "
            f"{variances.shape}. Of a covariance matrix, pass only the diagonal."
        )
    positions = pd.RangeIndex(estimates.shape[1])
    if estimates.columns.equals(positions):
        return estimates.set_axis(variances.columns, axis=1), variances
    if variances.columns.equals(positions):
        return estimates, variances.set_axis(estimates.columns, axis=1)
    if set(estimates.columns) != set(variances.columns):
        raise ValueError("estimates and variances must name the same quantities.")
    return estimates, variances[estimates.columns]
