"""Settling a column of dates: the order of its day and month, and its zone."""

import numpy as np
import pandas as pd

from multicond.files.types.cells import Cells, Doubt
from multicond.files.types.notation import Notation
from multicond.files.types.times import Dates, iso_times

ASSUMED_ZONE = "Took the times that have no offset for {}."
IGNORED_ZONE = "Dropped the zone, and kept the time on the clock, in {}."
SHORT_YEARS = "Took two-digit years for 1969 to 2068, in {}."


class DateColumn:
    def __init__(self, cells: Cells) -> None:
        self.cells, self.iso = cells, iso_times(cells.texts)
        self.dates = Dates(cells.texts if self.iso is None else cells.sample)
        usual = [*self.dates.usual_orders(), *filter(None, [cells.known.order])]
        orders = [cells.options.date_order] if cells.options.date_order else dict.fromkeys(usual)
        self.times = {order: self.dates.wall_times(order) for order in orders}
        n_wrong = {order: np.isnat(times).sum() for order, times in self.times.items()}
        self.choices = [order for order in orders if n_wrong[order] == min(n_wrong.values())]
        """The orders that suit the most cells."""
        self.is_shown = bool((self.dates.orders("dmy") != self.dates.orders("mdy")).any())

    def converted(self, order: str | None) -> tuple[pd.Series, Notation]:
        """``order`` is None if nothing settles which of several is meant."""
        cells, dates, known = self.cells, self.dates, self.cells.known
        order, *others = [order] if order else self.choices
        if self.iso is not None:
            form = dates.form(order, np.nan) if len(dates.cells) else ""
            return in_zone(pd.Series(self.iso), cells), Notation("date", form=form, zone=known.zone)

        def of_cells(distinct: np.ndarray) -> np.ndarray:
            return distinct[dates.positions] & (dates.positions >= 0)

        times = self.times[order]
        if (is_wrong := of_cells(np.isnat(times))).any():
            raise Doubt(f"{cells.place(is_wrong)} is not a date like the others.")
        if (
            others
            and (differs := of_cells(np.any([times != self.times[o] for o in others], 0))).any()
        ):
            raise Doubt(
                f"{cells.place(differs)} could have its day, month and year in another order. "
                f"Give {cells.options.spell('date_order')}."
            )
        cells.note(SHORT_YEARS, of_cells(~np.any(dates.is_year, axis=0)))
        offsets, is_plain, offset = dates.offsets, np.isnan(dates.offsets), np.nan
        keeps_clock = is_plain.all() or (known.kind == "date" and not known.zone)
        cells.note(IGNORED_ZONE, of_cells(dates.has_unknown_zone | (~is_plain & keeps_clock)))
        values = pd.Series(np.append(times, np.datetime64("NaT", "s"))[dates.positions])
        if not keeps_clock:
            offset = 0 if is_plain.any() else pd.Series(offsets[dates.positions]).mode()[0]
        zone = known.zone if np.isnan(offset) else _zone_of(offset)
        if keeps_clock:
            values = in_zone(values, cells)
        else:
            plain = in_zone(values.where(of_cells(is_plain)), cells, "UTC")
            instants = values - pd.to_timedelta(offsets[dates.positions], "min").as_unit("us")
            values = instants.dt.tz_localize("UTC").fillna(plain)
        # A new cell is written with the offset of an old one, so that must be its zone's.
        form = dates.form(order, offset)
        if not keeps_clock and offset not in offsets:
            form = "%Y-%m-%dT%H:%M:%SZ"
        order = order if self.is_shown and not others else ""
        return values, Notation("date", order=order, form=form, months=dates.language, zone=zone)


def _zone_of(minutes: float) -> str:
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02.0f}:{abs(minutes) % 60:02.0f}"


def in_zone(times: pd.Series, cells: Cells, otherwise: str = "") -> pd.Series:
    """Place times that have no offset in the zone that the model remembers, if there is one."""
    if not (zone := cells.known.zone or otherwise):
        return times
    cells.note(ASSUMED_ZONE.format(f"{zone}, in {{}}"), times.notna().to_numpy())
    is_summer = np.zeros(len(times), bool)
    return times.dt.tz_localize(zone, is_summer, "shift_forward").dt.tz_convert("UTC")
