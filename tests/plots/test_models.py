import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris

from multicond import MixtureClassifier
from multicond.metrics import retrieval_curve
from multicond.models.mixture.covariance import COVARIANCE_TYPES
from multicond.plots import plot_components, plot_history, plot_retrieval
from tests.support.references import stacked_covariances

X, y = load_iris(return_X_y=True, as_frame=True)


@pytest.mark.parametrize("covariance_type", COVARIANCE_TYPES)
def test_ellipses_and_regions_are_the_marginal_models(covariance_type):
    model = MixtureClassifier(covariance_type=covariance_type, random_state=0).fit(X, y)
    ax = Figure().subplots()
    assert plot_components(model, X, y, columns=("petal width (cm)", 1), ax=ax) is ax
    ellipses = [child for child in ax.get_children() if isinstance(child, Ellipse)]
    for ellipse, mean, covariance in zip(
        ellipses, model.means_, stacked_covariances(model), strict=True
    ):
        residual = ellipse.get_patch_transform().transform([0.6, 0.8]) - mean[[3, 1]]
        assert residual @ np.linalg.solve(
            covariance[np.ix_([3, 1], [3, 1])], residual
        ) == pytest.approx(4)

    left, right, bottom, top = ax.images[0].get_extent()
    corners = X.head(2) * np.nan
    corners.iloc[:, [3, 1]] = [[left, top], [right, bottom]]
    assert_array_equal(ax.images[0].get_array()[[-1, 0], [0, -1]], model.predict(corners))
    assert ax.get_xlabel() == "petal width (cm)"
    with pytest.raises(ValueError, match="two different columns"):
        plot_components(model, columns=(0, "nope"))


def test_curves_show_their_data():
    model = MixtureClassifier(random_state=0).fit(X, y)
    assert_array_equal(plot_history(model).lines[0].get_ydata(), model.history_)
    (line,) = plot_retrieval(X, y, X, y, label="raw").lines
    assert_allclose(line.get_data(), retrieval_curve(X, y, X, y))


def test_a_row_with_a_nullable_gap_is_not_drawn():
    model, nullable = MixtureClassifier(1, random_state=0).fit(X, y), X.astype("Float64")
    nullable.iloc[0, 0] = None
    points = plot_components(model, nullable).lines[0].get_xydata()
    assert_array_equal(points, X.iloc[:, :2].mask(nullable.iloc[:, :2].isna()))
