"""Small helpers that know nothing of any one model."""
