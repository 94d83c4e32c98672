"""Write workflow/schemas/ from the models, for editors and other tools. Run `make schemas`."""

import yaml
from pydantic.json_schema import GenerateJsonSchema

from multicond.study.spec.config import Config
from multicond.study.spec.documents import PIPELINE, Document
from multicond.study.spec.experiment import Experiment

FOLDER = PIPELINE / "workflow" / "schemas"
MODELS: dict[str, type[Document]] = {
    "config.schema.yaml": Config,
    "experiment.schema.yaml": Experiment,
}


def schema_text(model: type[Document]) -> str:
    schema = model.model_json_schema()
    schema["$schema"] = GenerateJsonSchema.schema_dialect
    if model is Config:  # A user's file is laid over the defaults, so it may leave any key out.
        for part in schema, *schema["$defs"].values():
            part.pop("required", None)
    return f"# Written by `make schemas`.\n{yaml.safe_dump(schema, default_flow_style=None)}"


if __name__ == "__main__":
    for name, model in MODELS.items():
        (FOLDER / name).write_text(schema_text(model), encoding="utf-8")
