"""A fitted mixture, an ensemble of them, and the kernels that evaluate them."""
