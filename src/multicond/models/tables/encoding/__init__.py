"""From a frame of mixed types to the numbers and codes that the mixtures see, and back."""
