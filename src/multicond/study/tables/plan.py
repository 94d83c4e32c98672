"""Which tables are compared, and the settings on which each job depends."""

from multicond.data.rdatasets import AMOUNTS, TASKS
from multicond.errors import InputError
from multicond.study.documents import SCRIPTS, Document, unknown
from multicond.study.fingerprint import digest, file_fingerprint, object_fingerprint
from multicond.study.plan import TABLES_TARGET, Plan
from multicond.study.tables.jobs import ScoreJob, TablesReportJob, versions

SIDES = ("ours", "peers")
"""A table has a job for each, so that a change to our models does not refit their peers."""
OURS = [f"multicond.Table{kind}" for kind in ("Classifier", "Regressor", "Model")]


class TableChoice(Document):
    data: list[str] | str = list(TASKS)


class TablesPlan:
    """The jobs of the target ``tables``."""

    def __init__(self, plan: Plan) -> None:
        self.seed, self.pinned = plan.config.seed, plan.config.datasets[TABLES_TARGET]
        where = f"config: overrides.{TABLES_TARGET}"
        chosen = TableChoice.checked(plan.config.overrides.get(TABLES_TARGET, {}), where).data
        if not (chosen := [chosen] if isinstance(chosen, str) else chosen):
            raise InputError(f"{where}.data: name at least one table.")
        if unknown_names := set(chosen) - set(TASKS):
            raise InputError(f"{where}.data: {unknown('table', min(unknown_names), TASKS)}")
        self.names = [name for name in TASKS if name in chosen]
        # Only the chosen tables are downloaded. An unreachable one is an error rather than
        # skipped, because a mean over fewer tables would look like the full result.
        for name in {*TASKS, *AMOUNTS} - set(chosen):
            self.pinned.files.pop(f"{name}.csv", None)

    def score(self, table: str, side: str) -> ScoreJob:
        models = map(object_fingerprint, OURS if side == "ours" else [])
        code = digest([file_fingerprint(SCRIPTS / "tables_score.py"), *models])
        checksum = self.pinned.files[f"{table}.csv"].sha256
        return ScoreJob(
            seed=self.seed,
            code=code,
            table=table,
            side=side,
            checksum=checksum,
            libraries=versions(side),
        )

    def report(self) -> TablesReportJob:
        code = file_fingerprint(SCRIPTS / "tables_report.py")
        return TablesReportJob(seed=self.seed, code=code, credit=self.pinned.credit)
