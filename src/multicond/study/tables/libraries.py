"""The libraries on which a side's scores depend."""

from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

from multicond.baselines.boosting import PEERS
from multicond.study.stages.fit import LIBRARIES


def versions(side: str) -> dict[str, str]:
    """Return the versions of those that are installed. Under conda, only jobs have the peers."""
    found = {}
    for name in LIBRARIES + PEERS if side == "peers" else LIBRARIES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found
