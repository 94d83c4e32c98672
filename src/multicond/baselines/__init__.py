"""Methods that the experiments set beside ours, where scikit-learn has none. They are private."""
