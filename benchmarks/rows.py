"""What a benchmark reports: a ratio beside a peer, a model's growth, a wait, or a quality."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar


def short(number: float) -> str:
    """Return two significant digits, or a whole number if it is larger."""
    return f"{number:.0f}" if number >= 9.95 else f"{number:#.2g}"


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


@dataclass(frozen=True)
class Ratio:
    """The peer's time over ours. It counts only if ``sound``: both sides passed the gate."""

    HEADER: ClassVar = "work", "peer", "ratio", "seconds", "quality"
    SECTION: ClassVar = "speed"

    work: str
    peer: str
    seconds: tuple[float, float]
    """Ours, then the peer's."""
    target: float | None
    quality: str
    sound: bool
    ratio: float | None = None
    """Given only if it is not that of ``seconds``, as a median of ratios is not."""

    @property
    def measured(self) -> float:
        return self.ratio or self.seconds[1] / self.seconds[0]

    @property
    def missed_target(self) -> str:
        return f"{self.target}×" if self.measured < (self.target or 0) else ""

    def markdown(self) -> str:
        seconds = " / ".join(map(short, self.seconds))
        return _line(self.work, self.peer, f"{short(self.measured)}×", seconds, self.quality)


@dataclass(frozen=True)
class Growth:
    """A model at three sizes. It counts only if ``sound``: a larger fit scores no worse."""

    HEADER: ClassVar = "work", "sizes", "seconds", "GB", "growth", "held-out quality"
    SECTION: ClassVar = "scaling"
    MOST: ClassVar = 12
    """Ten times the data may take this many times the time or the memory."""

    work: str
    sizes: Sequence[int]
    unit: str
    seconds: Sequence[float]
    gigabytes: Sequence[float]
    quality: str
    sound: bool

    @property
    def growths(self) -> list[float]:
        tenfold = 10 * self.sizes[0] / self.sizes[-1]
        return [tenfold * each[-1] / each[0] for each in (self.seconds, self.gigabytes)]

    @property
    def missed_target(self) -> str:
        return f"{self.MOST}×" if max(self.growths) > self.MOST else ""

    def markdown(self) -> str:
        growth = " / ".join(f"{short(each)}×" for each in self.growths)
        sizes = " / ".join(f"{size:,}" for size in self.sizes) + f" {self.unit}"
        measured = (" / ".join(map(short, each)) for each in (self.seconds, self.gigabytes))
        return _line(self.work, sizes, *measured, growth, self.quality)


@dataclass(frozen=True)
class FlatMemory:
    """A command on two sizes of file. It is ``sound`` if no row is lost and memory stays flat."""

    HEADER: ClassVar = "command", "rows", "seconds", "peak GB", "growth of memory"
    SECTION: ClassVar = "streaming"
    MOST: ClassVar = 1.25
    missed_target: ClassVar = ""

    work: str
    sizes: Sequence[int]
    seconds: Sequence[float]
    gigabytes: Sequence[float]
    has_every_row: bool

    @property
    def sound(self) -> bool:
        return self.has_every_row and self.gigabytes[-1] <= self.MOST * self.gigabytes[0]

    def markdown(self) -> str:
        growth = f"{self.gigabytes[-1] / self.gigabytes[0]:.2f}×"
        measured = (" / ".join(map(short, each)) for each in (self.seconds, self.gigabytes))
        return _line(self.work, " / ".join(f"{size:,}" for size in self.sizes), *measured, growth)


@dataclass(frozen=True)
class Wait:
    """How long a user waits, which has no peer."""

    HEADER: ClassVar = ()
    SECTION: ClassVar = "waits"
    sound: ClassVar = True

    work: str
    seconds: float
    limit: float | None
    detail: str = ""

    @property
    def missed_target(self) -> str:
        return f"{self.limit} s" if self.limit and self.seconds > self.limit else ""

    def markdown(self) -> str:
        return f"- {self.work}: {short(self.seconds)} s. {self.detail}".strip()


@dataclass(frozen=True)
class Quality:
    """How good an answer is, whatever the time. It is ``sound`` if it meets its target."""

    HEADER: ClassVar = ()
    SECTION: ClassVar = "quality"
    missed_target: ClassVar = ""

    text: str
    sound: bool = True

    def markdown(self) -> str:
        return f"- {self.text}"


Row = Ratio | Growth | FlatMemory | Wait | Quality


def sections(rows: Sequence[Row]) -> dict[str, str]:
    """Return a table or a list in Markdown, for each kind of row that there is."""
    texts = {}
    for kind in Ratio, Growth, FlatMemory, Quality, Wait:
        if own := [row.markdown() for row in rows if isinstance(row, kind)]:
            header = [_line(*kind.HEADER), "|---" * len(kind.HEADER) + "|"] if kind.HEADER else []
            texts[kind.SECTION] = "\n".join([*header, *own])
    return texts


def shortfall(row: Row) -> str:
    """Return a sentence if a row fails its check of quality or misses its target, or else ""."""
    if not row.sound:
        return "It fails its check of quality."
    return row.missed_target and f"It misses its target of {row.missed_target}."
