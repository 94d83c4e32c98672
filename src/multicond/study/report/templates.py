"""The templates of the report, in which every value is escaped."""

import jinja2

from multicond.study.claims.words import base_verdict, in_counts, worded
from multicond.study.report.formatting import as_figure
from multicond.study.spec.documents import TEMPLATES


def template(name: str) -> jinja2.Template:
    loader = jinja2.FileSystemLoader(TEMPLATES)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"figure": as_figure, "in_counts": in_counts}
    environment.globals |= {"base_verdict": base_verdict, "worded": worded}
    environment.tests["is_overall_in"] = lambda metric, result: not result.metrics[metric].variant
    return environment.get_template(name)
