"""From a configuration to the jobs of a run, and the commands that start them."""
