"""Writing results, and copies of a file with some cells changed."""
