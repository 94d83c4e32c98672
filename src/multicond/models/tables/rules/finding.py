"""Finding all of a table's rules, and leaving out those that the user does not want."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from multicond.models.tables.rules.constants import find_constants
from multicond.models.tables.rules.date_parts import find_date_parts
from multicond.models.tables.rules.empty_cells import find_empty_cells
from multicond.models.tables.rules.evidence import Evidence
from multicond.models.tables.rules.lookups import find_lookups
from multicond.models.tables.rules.one_hot import find_one_hot_groups
from multicond.models.tables.rules.ordering import computed_columns, without_conflicts
from multicond.models.tables.rules.orders import find_orders
from multicond.models.tables.rules.products import find_products
from multicond.models.tables.rules.rule import Rule
from multicond.models.tables.rules.sums import Sum, find_sums
from multicond.utils.errors import listed
from multicond.utils.validation import warn_user

AnyRule = TypeVar("AnyRule", bound=Rule)


def find_rules(table: Evidence, n_inputs: int) -> list[Rule]:
    """Return the rules. Any column after the first ``n_inputs`` is a label."""
    rules: list[Rule] = [*find_constants(table), *find_products(table)]
    empty = [_described(table, rule) for rule in find_empty_cells(table, n_inputs)]
    rules += find_sums(table, computed_columns(rules), empty)
    for find in find_one_hot_groups, find_date_parts, find_lookups, find_orders:
        # A relation between the columns of an earlier rule is a part of it, as a ≤ a + b is.
        # But of two times that are equal up to rounding, one may still never be the later.
        loose = [r for r in rules if find is find_orders and isinstance(r, Sum) and r.slack]
        earlier = [set(rule.positions.tolist()) for rule in rules if rule not in loose]
        rules += [
            rule
            for rule in find(table)
            if not any(columns.issuperset(rule.positions.tolist()) for columns in earlier)
        ]
    rules += empty
    return [_described(table, rule) for rule in without_conflicts(rules)]


def _described(table: Evidence, rule: AnyRule) -> AnyRule:
    n_exceptions = int(table.holders.counts @ rule.breaks(table.numbers))
    columns = [table.fields[j].name for j in rule.positions]
    return replace(rule, columns=columns, n_exceptions=n_exceptions)


def without(rules: list[Rule], unwanted: Sequence[Any] | str | None) -> list[Rule]:
    """Drop each rule that is named by its text or by one of its columns, or all of them."""
    if isinstance(unwanted, str):  # "all"
        return []
    entries = [] if unwanted is None else list(unwanted)

    def is_named(rule: Rule, entry: Any) -> bool:
        return str(entry) in (rule.text, str(rule)) or entry in rule.columns

    if unused := [entry for entry in entries if not any(is_named(rule, entry) for rule in rules)]:
        warn_user(
            f"No rule has the text or the column {listed(unused)}, so none was dropped for it."
        )
    return [rule for rule in rules if not any(is_named(rule, entry) for entry in entries)]
