"""How a column's cells are written, and what a model remembers of that."""

import re
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from multicond.files.sheet import ReadingOptions
from multicond.files.texts import as_duration, cell_text
from multicond.utils.errors import InputError


@dataclass(frozen=True)
class Notation:
    """Model files hold these fields by name, so a new one needs a default."""

    kind: str = "text"
    """One of "number", "duration", "date", "boolean" and "text"."""
    mark: str = ""
    """The decimal mark, if the column has shown one."""
    places: int = -1
    """The digits after that mark, or −1 if that is not known."""
    prefix: str = ""
    suffix: str = ""
    """With the prefix, the currency or unit, and any space beside it."""
    size: int = 0
    """The order of magnitude of the numbers, by which a fraction is told from a percentage."""
    heading: str = ""
    """The unit in the header."""
    order: str = ""
    """The order of day, month and year, if the column has shown one."""
    form: str = ""
    """A date's format for ``strftime``, or an example of a boolean."""
    months: str = ""
    """The language of the months' names."""
    zone: str = ""
    """The zone of a time that has no offset, if any time in the column has one."""

    def write(self, value: Any) -> str:
        """Return a value as the column would have it."""
        if self.kind == "number" and not isinstance(value, str):
            number = abs(100 * value if self.suffix.endswith("%") else value)
            digits = f"{number:.{max(self.places, 0)}f}"
            if self.places < 0 and number % 1:
                digits = np.format_float_positional(number, 12, fractional=False, trim="-")
            sign = "-" if value < 0 and float(digits) else ""
            return f"{sign}{self.prefix}{digits.replace('.', self.mark or '.')}{self.suffix}"
        if self.kind == "date" and self.form and not isinstance(value, str):
            from babel.dates import get_month_names  # It is slow to import.

            moment = pd.Timestamp(value)
            moment = moment.tz_convert(self.zone) if moment.tz and self.zone else moment
            month = get_month_names("abbreviated", locale=self.months or "en")[moment.month]
            return moment.strftime(
                self.form.replace("%b", month).replace("%Y", f"{moment.year:04}")
            )
        if self.kind == "boolean" and re.fullmatch("(?i)true|false", text := str(value)):
            is_lower, is_upper = self.form.islower(), self.form.isupper()
            return text.lower() if is_lower else text.upper() if is_upper else text.title()
        return as_duration(value) if self.kind == "duration" else cell_text(value)


@dataclass(frozen=True)
class TableNotation:
    missing: list[str] = field(default_factory=list)
    columns: dict[str, Notation] = field(default_factory=dict)

    def stored(self) -> dict[str, Any]:
        """Return it as plain lists and dicts."""
        return asdict(self)

    def added_to(self, options: ReadingOptions) -> ReadingOptions:
        return replace(options, missing=[*self.missing, *options.missing])

    def attach_to(self, model: Any) -> None:
        model.notation_ = self.stored()

    @classmethod
    def of(cls, model: Any) -> Self:
        """Return what a model remembers, which is nothing unless a command fitted it."""
        stored, blank = vars(model).get("notation_") or cls().stored(), asdict(Notation())
        try:
            columns = {
                name: Notation(**{key: type(blank[key])(value) for key, value in own.items()})
                for name, own in stored["columns"].items()
            }
            return cls(list(map(str, stored["missing"])), columns)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise InputError(f"The model's notation_ is damaged: {error!r}.") from error
