"""What a fitted mixture holds. Its ``covariance_type`` decides how prediction reads that."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from multicond.utils.state import ANY, SOME, Checker
from multicond.utils.validation import warn_user


def covariance_shapes(n_components: int, n_features: int) -> dict[str, tuple[int, ...]]:
    """Return the shape of ``covariances_`` for each ``covariance_type``."""
    return {
        "full": (n_components, n_features, n_features),
        "tied": (n_features, n_features),
        "diag": (n_components, n_features),
        "spherical": (n_components,),
    }


def check_mixture(model: Any, check: Checker) -> None:
    check.array("classes_", np.generic, SOME)
    (n_components,) = check.array("component_classes_", np.generic, SOME)
    check.array("weights_", np.float64, n_components)
    check.array("means_", np.float64, n_components, model.n_features_in_)
    check.array("constant_features_", np.int64, ANY)
    check.indices("constant_features_", model.n_features_in_)
    shapes = covariance_shapes(*model.means_.shape)
    check.require(model.covariance_type in shapes, "covariance_type", "is not a known type")
    check.array("covariances_", np.float64, *shapes[model.covariance_type])
    classes, owners = np.unique(model.component_classes_, return_inverse=True)
    is_grouped = classes.tolist() == model.classes_.tolist() and (np.diff(owners) >= 0).all()
    check.require(is_grouped, "component_classes_", "does not run through classes_ in order")


def with_fitted_covariance_type(
    params: dict[str, Any], learnt: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the parameters, with any change of ``covariance_type`` since the fit undone."""
    if np.ndim(learnt.get("means_", ())) != 2:
        return params
    covariances, shapes = learnt["covariances_"], covariance_shapes(*learnt["means_"].shape)
    fitting = [kind for kind, shape in shapes.items() if shape == covariances.shape]
    if fitting == ["tied", "diag"] and not np.allclose(covariances, covariances.T, atol=0):
        fitting = ["diag"]
    if not fitting or params["covariance_type"] in fitting:
        return params
    warn_user(
        f"covariance_type was set to {params['covariance_type']!r} after the fit. The stored "
        f"model has covariance_type={fitting[0]!r}, with which it was fitted."
    )
    return params | {"covariance_type": fitting[0]}
