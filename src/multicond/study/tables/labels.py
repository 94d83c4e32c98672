"""What the report and its figures call each method and metric."""

METHODS = {
    "ours": "our predictor",
    "table_model": "TableModel",
    "lightgbm": "LightGBM",
    "lightgbm_gaps": "LightGBM with gaps",
    "catboost": "CatBoost",
    "histogram_boosting": "HistGradientBoosting",
    "linear": "linear model",
    "joint": "ours, joint only",
    "conditional": "ours, conditional only",
    "no_masks": "ours, no masks",
    "neighbours": "nearest neighbours",
    "mean_or_mode": "mean or mode",
    "shuffled": "shuffled columns",
    "isolation_forest": "IsolationForest",
}
ABLATIONS = ("joint", "conditional", "no_masks")
METRICS = {
    "error": "error",
    "log_loss": "log-loss",
    "rmse": "RMSE",
    "coverage": "coverage",
    "width": "width",
    "fit_seconds": "fit seconds",
    "fill_rmse": "relative RMSE",
    "fill_error": "categorical error",
    "detection_auc": "AUC, real or drawn",
    "drawn_distance": "distance, drawn",
    "test_distance": "distance, test",
    "drawn_nearer": "drawn is nearer",
    "row_score_auc": "AUC of score_samples",
    "surprise_auc": "AUC of surprise",
}
