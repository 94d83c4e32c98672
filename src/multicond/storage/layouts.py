"""The shape and type of each estimator's arrays. Kernels trust them, so ``load`` checks them.

Sizes are taken from fitted attributes, and not from parameters such as ``n_components``, which
``set_params`` may have changed since the fit. Only a parameter that prediction reads is consulted.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from multicond.solvers.objective import view_columns
from multicond.storage.checker import Checker
from multicond.storage.migrations import covariance_shapes
from multicond.storage.table_layouts import table_classifier, table_model, table_regressor


def check_model(model: Any) -> None:
    """Raise ValueError if a fitted estimator's attributes contradict each other."""
    layout = LAYOUTS.get(type(model).__name__)
    if layout is None or not any(name.endswith("_") for name in vars(model)):
        return
    check = Checker(model)
    if type(model).__module__.startswith("multicond."):
        check(n_features_in_="int", n_iter_="int")
        check.sizes["iterations"] = model.n_iter_
        check(history_="real[iterations]")
    if hasattr(model, "n_features_in_"):  # A vectoriser takes texts, which have no columns.
        check.sizes["features"] = model.n_features_in_
        check(feature_names_in_="any[features]?")
    layout(model, check)


def _classes(model: Any, check: Checker) -> None:
    """Check a max-margin model's classes. It has a score for each, but only one for a pair."""
    check(classes_="any[classes]")
    check.require(len(model.classes_) > 1, "classes_", "has only one class")
    check.sizes["scores"] = 1 if len(model.classes_) == 2 else len(model.classes_)


def _vocabulary(model: Any, check: Checker) -> None:
    if model.vocabulary_ is not None:
        check.length("vocabulary_", model.n_features_in_)
        is_in_order = list(model.vocabulary_.values()) == list(range(model.n_features_in_))
        check.require(is_in_order, "vocabulary_", "does not number the columns in order")


def _mixture(model: Any, check: Checker) -> None:
    check(
        classes_="any[classes]",
        component_classes_="any[components]",
        weights_="float64[components]",
        means_="float64[components, features]",
        constant_features_="int64[constant*]",
    )
    check.indices("constant_features_", model.n_features_in_)
    shapes = covariance_shapes(*model.means_.shape)
    check.require(model.covariance_type in shapes, "covariance_type", "is not a known type")
    check(covariances_=f"float64{list(shapes[model.covariance_type])}")
    classes, owners = np.unique(model.component_classes_, return_inverse=True)
    is_grouped = classes.tolist() == model.classes_.tolist() and (np.diff(owners) >= 0).all()
    check.require(is_grouped, "component_classes_", "does not run through classes_ in order")


def _harmonium_base(model: Any, check: Checker) -> None:
    check(unit_types_="text[features]")
    n_words, n_variables, n_reals = (
        int(np.sum(model.unit_types_ == kind)) for kind in ("bernoulli", "categorical", "gaussian")
    )
    is_known = n_words + n_variables + n_reals == model.n_features_in_
    check.require(is_known, "unit_types_", "has an unknown type")
    check.length("categories_", n_variables)
    for i, categories in enumerate(model.categories_):
        check.value(f"categories_[{i}]", categories, f"float64[values of {i}]")
    n_discrete = n_words + sum(map(len, model.categories_))
    check.sizes |= {"discrete": n_discrete, "reals": n_reals, "visible": n_discrete + n_reals}
    check(
        mean_="float64[reals]",
        scale_="float64[reals]",
        intercept_visible_="float64[visible]",
        intercept_hidden_="float64[hidden]",
        components_="float64[hidden, visible]",
    )


def _harmonium(model: Any, check: Checker) -> None:
    _harmonium_base(model, check)
    check(frequencies_="real[discrete]")


def _harmonium_classifier(model: Any, check: Checker) -> None:
    _harmonium_base(model, check)
    check(
        classes_="any[classes]",
        class_components_="float64[hidden, classes]",
        intercept_class_="float64[classes]",
        frequencies_="real[classes, discrete]",
    )


def _max_margin_harmonium(model: Any, check: Checker) -> None:
    _harmonium_base(model, check)
    _classes(model, check)
    check(coef_="float64[scores, hidden]", intercept_="float64[scores]")


def _infinite_svm(model: Any, check: Checker) -> None:
    _classes(model, check)
    if model.landmarks_ is None and model.whitening_ is None:
        check.sizes["inputs"] = model.n_features_in_
    else:
        check(landmarks_="float64[inputs, features]", whitening_="float64[inputs, inputs]")
    check(
        mean_="float64[features]",
        scale_="float64[features]",
        counts_="float64[clusters]",
        means_="float64[clusters, features]",
        variances_="float64[clusters, features]",
        coef_="float64[clusters, scores, inputs]",
        intercept_="float64[clusters, scores]",
    )


def _infinite_latent_svm(model: Any, check: Checker) -> None:
    _classes(model, check)
    check(
        mean_="float64[features]",
        scale_="float64[features]",
        offset_="float64[features]",
        component_variances_="float64[latent*]",
        components_="float64[latent*, features]",
        pseudo_counts_="float64[2, latent*]",
        noise_variance_="float",
        coef_="float64[scores, latent*]",
        intercept_="float64[scores]",
    )


def _max_margin_classifier(model: Any, check: Checker) -> None:
    _classes(model, check)
    check(coef_="float64[scores, features]", intercept_="float64[scores]")


def _tagger_base(model: Any, check: Checker) -> None:
    _classes(model, check)
    _vocabulary(model, check)
    check(transitions_="float64[classes, classes]", calibration_temperature_="float?")


def _tagger(model: Any, check: Checker) -> None:
    _tagger_base(model, check)
    check(coef_="float64[classes, features]", intercept_="float64[classes]")


def _latent_tagger(model: Any, check: Checker) -> None:
    _tagger_base(model, check)
    check(
        centres_="float64[states, features]",
        bandwidth_="float",
        coef_="float64[states, classes, features]",
        intercept_="float64[states, classes]",
    )


def _topics_base(model: Any, check: Checker) -> None:
    _vocabulary(model, check)
    check(
        n_components_="int",
        components_="float64[topics, features]",
        topic_shares_="real[topics]?",
        coherence_="real[topics]?",
        unseen_words_="int64[unseen*]",
    )
    is_learnt = type(model).__name__ == "TopicModel" and isinstance(
        model.doc_topic_prior_, np.ndarray
    )
    check(doc_topic_prior_="float64[topics]" if is_learnt else "float")
    check.indices("unseen_words_", model.n_features_in_)
    is_whole = model.n_components_ > 0 and len(model.components_) % model.n_components_ == 0
    check.require(is_whole, "components_", f"does not have {model.n_components_} topics a chain")


def _topic_model(model: Any, check: Checker) -> None:
    _topics_base(model, check)
    check.length("components_", model.n_components_)


def _medlda_classifier(model: Any, check: Checker) -> None:
    _topics_base(model, check)
    _classes(model, check)
    check(
        coef_="float64[scores, topics]",
        class_topics_="float64[classes, topics]",
        calibration_temperature_="float?",
        class_prior_="float64[classes]" + ("?" if model.calibration_temperature_ is None else ""),
    )


def _medlda_regressor(model: Any, check: Checker) -> None:
    _topics_base(model, check)
    check(coef_="float64[topics]", intercept_="float")


def _scenes(model: Any, check: Checker) -> None:
    _classes(model, check)
    check(
        mean_="float64[global*]",
        scale_="float64[global*]",
        coef_="float64[scores, global*]",
        intercept_="float64[scores]",
        doc_topic_prior_="float64[classes, objects]",
    )
    if (n_words := _words_reaching_the_kernel(model)) is not None:
        check.sizes["words"] = n_words
    check(components_="float64[objects, words]", unseen_words_="int64[unseen*]")
    check.indices("unseen_words_", check.sizes["words"])


def _words_reaching_the_kernel(model: Any) -> int | None:
    """Return how many columns a scene model would read as words.

    If ``views`` has changed since the fit so that prediction fails before that, return None.
    """
    width, names = model.n_features_in_, getattr(model, "feature_names_in_", None)
    try:
        sizes = {
            name: len(view_columns(name, columns, width, names))
            for name, columns in (model.views or {}).items()
        }
    except ValueError:
        return None
    n_global = sizes.get("global", 0)
    return sizes.get("words", width - n_global) if n_global == len(model.mean_) else None


def _declared(**declarations: str) -> Callable[[Any, Checker], None]:
    return lambda _, check: check(**declarations)


def _category_encoder(step: Any, check: Checker) -> None:
    check.length("categories_", step.n_features_in_)


def _missing_indicator(step: Any, check: Checker) -> None:
    check(features_="int64[flagged*]")
    check.indices("features_", step.n_features_in_)


def _vectorizer(step: Any, check: Checker) -> None:
    # Sparse matrices are built from these indices, and SciPy's loops trust them too.
    columns = sorted(getattr(step, "vocabulary_", {}).values())
    check.require(columns == list(range(len(columns))), "vocabulary_", "skips or repeats a column")


LAYOUTS: dict[str, Callable[[Any, Checker], None]] = {
    "Harmonium": _harmonium,
    "HarmoniumClassifier": _harmonium_classifier,
    "InfiniteLatentSVM": _infinite_latent_svm,
    "InfiniteSVM": _infinite_svm,
    "LatentMaxMarginTagger": _latent_tagger,
    "MaxMarginClassifier": _max_margin_classifier,
    "MaxMarginHarmonium": _max_margin_harmonium,
    "MaxMarginTagger": _tagger,
    "MedLDAClassifier": _medlda_classifier,
    "MedLDARegressor": _medlda_regressor,
    "MixtureClassifier": _mixture,
    "SceneClassifier": _scenes,
    "TableClassifier": table_classifier,
    "TableModel": table_model,
    "TableRegressor": table_regressor,
    "TopicModel": _topic_model,
    # scikit-learn's steps, with the arrays that `transform` reads:
    "CountVectorizer": _vectorizer,
    "MaxAbsScaler": _declared(scale_="real[features]"),
    "MinMaxScaler": _declared(scale_="real[features]", min_="real[features]"),
    "MissingIndicator": _missing_indicator,
    "OneHotEncoder": _category_encoder,
    "OrdinalEncoder": _category_encoder,
    "RobustScaler": _declared(center_="real[features]?", scale_="real[features]?"),
    "SimpleImputer": _declared(statistics_="any[features]"),
    "StandardScaler": _declared(mean_="real[features]?", scale_="real[features]?"),
    "TfidfTransformer": _declared(idf_="real[features]?"),
    "TfidfVectorizer": _vectorizer,
}
