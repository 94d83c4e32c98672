"""The order in which columns are drawn or filled, so that each rule can be kept as they are."""

from graphlib import CycleError, TopologicalSorter

from multicond.models.tables.rules.lookups import Lookup
from multicond.models.tables.rules.one_hot import OneHot
from multicond.models.tables.rules.orders import Order
from multicond.models.tables.rules.products import Product
from multicond.models.tables.rules.rule import Rule
from multicond.models.tables.rules.sums import Sum

Formula = Sum | Product


def computed_columns(rules: list[Rule]) -> list[int]:
    return [int(rule.positions[-1]) for rule in rules if isinstance(rule, Formula)]


def without_conflicts(rules: list[Rule]) -> list[Rule]:
    """Leave out a rule that would decide a computed column again, or a column by itself.

    Such a rule holds, but drawn rows could keep it only by luck.
    """
    kept: list[Rule] = []
    deciders: dict[int, list[int]] = {}
    for rule in rules:
        if isinstance(rule, Formula | Lookup):
            *others, last = rule.positions.tolist()
            wider = deciders | {last: deciders.get(last, []) + others}
            if last in computed_columns(kept) or _has_a_cycle(wider):
                continue
            deciders = wider
        kept.append(rule)
    return kept


def _has_a_cycle(deciders: dict[int, list[int]]) -> bool:
    try:
        TopologicalSorter(deciders).prepare()
    except CycleError:
        return True
    return False


def in_deciding_order(rules: list[Rule], preferred: list[int]) -> list[int]:
    """Reorder columns as little as is needed for each rule's last one to follow its others."""
    deciders: dict[int, list[int]] = {position: [] for position in preferred}
    computed = computed_columns(rules)
    for rule in rules:
        *others, last = rule.positions.tolist()
        if isinstance(rule, Order) and last in computed:  # It has no room to make way.
            others, last = [last], others[0]
        if last in deciders and not isinstance(rule, OneHot):
            deciders[last] += others
    waiting, order = dict.fromkeys(preferred), []
    while waiting:
        ready = (j for j in waiting if not any(each in waiting for each in deciders[j]))
        # An order or an empty cell may close a cycle. Any column that is not computed can open it.
        order.append(next(ready, min(waiting, key=computed.__contains__)))
        del waiting[order[-1]]
    return order
