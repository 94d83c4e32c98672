"""What is written around a number: a sign, a currency or unit, a flag, and a detection limit."""

from functools import cache, lru_cache
from typing import NamedTuple

import regex

CURRENCY = r"(?:[A-Z]{0,3}\p{Sc}|\p{Sc}[A-Z]{1,2}|[A-Z]{3}|Rs\.?|Rp|kr\.?|Fr\.?|zł|Kč|Ft|lei|円|元)"
ATTACHED_UNIT = (
    r"[%‰°℃]|°[CF]|[kmcdµμn]?(?:g|m|[lL]|Hz|Pa|Wh|s)[²³23]?|k?W|[kKMGT]i?B|lbs?|oz|ft|mi"
)
ATTACHED_UNIT += r"|in|h|hrs?|min|yrs?|mph|km/h|m/s|ppm|ppb|k|M|bn"
"""After a space, any word is a unit but a name or a time, as in 12 Main. 4WD and 12A are codes."""
WORD = r"(?![A-Z][a-z]{2}|[AaPp]\.?[Mm]\b)[\p{L}°%‰/][\p{L}\d°%/²³⁻¹.·^]{0,11}"
AROUND_A_NUMBER = regex.compile(
    rf"(?P<limit>[<>]=?|[≤≥~≈])?\s*(?P<signs>[-+−–(])?\s*(?P<prefix>{CURRENCY}\s*)?"
    rf"(?P<signs>[-+−–(])?\s*#(?P<signs>\)|-)?(?P<suffix>\s*(?:{CURRENCY}|{ATTACHED_UNIT})|\s+{WORD})??"
    rf"(?P<signs>\s*(?:\)|-|CR|DR|Cr|Dr))?(?P<flag>\s*(?:[*†‡]+|\(\p{{L}}{{1,3}}\)|\[\w{{1,3}}\]))?"
)
LONGEST = 40
NEGATIVE_SIGNS = "-", "−", "–", "()", "DR"
LETTER_FLAG = regex.compile(r"\s+(?:[bcdefnprsuz]{1,3}|[EFPR])")
"""As statistical offices write them, such as p for provisional."""
MULTIPLIER = regex.compile(r"(?i)\P{L}*(?:[kmb]|[mb]n|mio\.?|[mb]ill?.*|thousands?|lakhs?|cr.*)")
SYMBOLS = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£"}


class Affixes(NamedTuple):
    sign: int
    prefix: str
    suffix: str
    has_flag: bool
    has_limit: bool

    @property
    def unit(self) -> str:
        return unit_of(self.prefix, self.suffix)


@lru_cache(4096)
def unit_of(prefix: str, suffix: str) -> str:
    """Return one spelling for a unit, whatever its side, its case or its plural."""
    unit = prefix.strip() + suffix.strip()
    unit = unit if regex.fullmatch("[mM].", unit) else unit.lower()  # MW is not mW, nor Mb MB.
    return SYMBOLS.get(unit) or regex.sub(r"(?<=\p{L}{2})s$", "", unit)


def is_symbol(unit: str) -> bool:
    """Whether a unit is money or a percentage, which a column may show in only a few cells."""
    return bool(regex.fullmatch(r"%|\p{L}{0,3}\p{Sc}", unit))


@cache
def _currency_codes() -> set[str]:
    from babel.numbers import list_currencies  # It is slow to import.

    return list_currencies()


@lru_cache(4096)
def read_affixes(before: str, after: str) -> Affixes | None:
    """Return the meaning of the text on either side of some digits, if it has one."""
    if len(before + after) > LONGEST or not (
        found := AROUND_A_NUMBER.fullmatch(f"{before}#{after}")
    ):
        return None
    signs = "".join(map(str.strip, found.captures("signs"))).upper()
    prefix, suffix = found["prefix"] or "", found["suffix"] or ""
    is_unknown_code = (
        regex.fullmatch(r"[A-Z]{3}\s*", prefix) and prefix[:3] not in _currency_codes()
    )
    is_attached_code = regex.fullmatch("[A-Z]{3}", suffix) and suffix not in _currency_codes()
    if signs not in ("", "+", "CR", *NEGATIVE_SIGNS) or is_unknown_code or is_attached_code:
        return None
    sign = -1 if signs in NEGATIVE_SIGNS else 1
    return Affixes(
        sign, prefix, suffix, bool(found["flag"]) or signs.isalpha(), bool(found["limit"])
    )
