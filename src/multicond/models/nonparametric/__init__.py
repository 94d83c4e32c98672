"""Max-margin classifiers under the Dirichlet process and the Indian buffet process."""
