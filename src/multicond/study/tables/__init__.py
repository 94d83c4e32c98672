"""The comparison of the table models with their peers, which is the target ``tables``."""
