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

    HEADER: ClassVar = "work", "peer", "ratio", "target", "seconds", "quality"

    work: str
    peer: str
    seconds: tuple[float, float]
    """Ours, then the peer's."""
    target: float | None
    quality: str
    sound: bool
    ratio: float | None = None
    """Given only if it is not that of ``seconds``, as a median of ratios is not."""

    def markdown(self) -> str:
        ratio = self.ratio or self.seconds[1] / self.seconds[0]
        target = f"{self.target}×" if self.target else ""
        if self.target and not (self.sound and ratio >= self.target):
            target += " **missed**"
        measured = f"{short(ratio)}×" + ("" if self.sound else " **void**")
        seconds = " / ".join(map(short, self.seconds))
        return _line(self.work, self.peer, measured, target, seconds, self.quality)


@dataclass(frozen=True)
class Growth:
    """A model at three sizes. It counts only if ``sound``: a larger fit scores no worse."""

    HEADER: ClassVar = "work", "sizes", "seconds", "GB", "growth", "held-out quality"
    MOST: ClassVar = 12
    """Ten times the data may take this many times the time or the memory."""

    work: str
    sizes: Sequence[int]
    unit: str
    seconds: Sequence[float]
    gigabytes: Sequence[float]
    quality: str
    sound: bool

    def markdown(self) -> str:
        tenfold = 10 * self.sizes[0] / self.sizes[-1]
        growths = [tenfold * each[-1] / each[0] for each in (self.seconds, self.gigabytes)]
        growth = " / ".join(f"{short(each)}×" for each in growths)
        if not self.sound or max(growths) > self.MOST:
            growth += " **missed**" if self.sound else " **void**"
        sizes = " / ".join(f"{size:,}" for size in self.sizes) + f" {self.unit}"
        measured = (" / ".join(map(short, each)) for each in (self.seconds, self.gigabytes))
        return _line(self.work, sizes, *measured, growth, self.quality)


@dataclass(frozen=True)
class FlatMemory:
    """A command on two sizes of file. It is ``sound`` if no row is lost and memory stays flat."""

    HEADER: ClassVar = "command", "rows", "seconds", "peak GB", "growth of memory"
    MOST: ClassVar = 1.25

    work: str
    sizes: Sequence[int]
    seconds: Sequence[float]
    gigabytes: Sequence[float]
    has_every_row: bool

    @property
    def sound(self) -> bool:
        return self.has_every_row and self.gigabytes[-1] <= self.MOST * self.gigabytes[0]

    def markdown(self) -> str:
        growth = f"{self.gigabytes[-1] / self.gigabytes[0]:.2f}×" + (
            "" if self.sound else " **missed**"
        )
        measured = (" / ".join(map(short, each)) for each in (self.seconds, self.gigabytes))
        return _line(self.work, " / ".join(f"{size:,}" for size in self.sizes), *measured, growth)


@dataclass(frozen=True)
class Wait:
    """How long a user waits, which has no peer."""

    HEADER: ClassVar = ()
    sound: ClassVar = True

    work: str
    seconds: float
    limit: float | None
    detail: str = ""

    def markdown(self) -> str:
        text = f"- {self.work}: {short(self.seconds)} s"
        if self.limit:
            verdict = "within" if self.seconds <= self.limit else "**over**"
            text += f", {verdict} the limit of {self.limit} s"
        return f"{text}. {self.detail}".strip()


@dataclass(frozen=True)
class Quality:
    """How good an answer is, whatever the time. It is ``sound`` if it meets its target."""

    HEADER: ClassVar = ()

    text: str
    sound: bool = True

    def markdown(self) -> str:
        return f"- {self.text}" + ("" if self.sound else " **Missed.**")


Row = Ratio | Growth | FlatMemory | Wait | Quality


def tables(rows: Sequence[Row]) -> list[str]:
    """Return the Markdown lines of each kind of row that there is."""
    lines = []
    for kind in Ratio, Growth, FlatMemory, Wait, Quality:
        if own := [row.markdown() for row in rows if isinstance(row, kind)]:
            header = [_line(*kind.HEADER), "|---" * len(kind.HEADER) + "|"] if kind.HEADER else []
            lines += ["", *header, *own]
    return lines
