"""How a method is tried: splitting the data, tuning, fitting and choosing among restarts."""
