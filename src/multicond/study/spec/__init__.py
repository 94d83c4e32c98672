"""The YAML files that people write, as pydantic models."""
