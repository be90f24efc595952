"""Card numbers, IBANs and national ids: a shape proposes one, and python-stdnum checks it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

import re2

_GAP = "[ \u00a0\u202f-]"
_GROUP = rf"(?:(?:{_GAP}{{1,2}}|\.)\d{{4}})"
# The issuers' prefixes keep timestamps, ISBNs and IMEIs out.
_CARD = (
    rf"(?:[45]\d{{3}}|(?:6[0-7]|35|2[2-7])\d\d)(?:\d{{12}}|{_GROUP}{{3}})"
    rf"|3[47]\d\d{_GAP}?(?:\d{{6}}{_GAP}?\d{{5}}|\d{{4}}{_GAP}\d{{4}}{_GAP}\d{{3}})"
    rf"|3[068]\d\d{_GAP}?\d{{6}}{_GAP}?\d{{4}}"
)
# Unbroken, these are more often the ids of posts and of accounts.
_LONG_CARD = rf"[46]\d{{3}}{_GROUP}{{3}}{_GAP}\d{{3}}"
_IBAN = rf"[A-Za-z]{{2}}\d\d(?:{_GAP}?[A-Za-z0-9]){{11,30}}"
# The United Kingdom's has no check digit, and no module.
_NATIONAL_INSURANCE = r"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?\d\d ?\d\d ?\d\d ?[A-D]"
# By module of stdnum: shapes that, with their check, an ordinary number hardly ever has.
_TELLING_SHAPES = {
    "be.nn": r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d",
    "br.cpf": r"\d{3}\.\d{3}\.\d{3}-\d\d",
    "ch.ssn": r"756\.\d{4}\.\d{4}\.\d\d",
    "cl.rut": r"\d\d?\.\d{3}\.\d{3}-[\dkK]",
    "cn.ric": r"\d{6}(?:19|20)\d{9}[\dXx]",
    "de.idnr": r"\d\d \d{3} \d{3} \d{3}",
    "es.dni": r"\d{8}-?[A-Za-z]",
    "es.nie": r"[XYZ]-?\d{7}-?[A-Z]",
    "fi.hetu": r"\d{6}[-+A]\d{3}[\dA-Y]",
    "fr.nir": r"[12] ?\d\d ?[01]\d ?\d[\dAB] ?\d{3} ?\d{3} ?\d\d",
    "it.codicefiscale": r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
    "kr.rrn": r"\d{6}-[1-4]\d{6}",
    "mx.curp": r"[A-Z]{4}\d{6}[HM][A-Z]{5}[\dA-Z]\d",
    "se.personnummer": r"(?:19|20)?\d{6}[-+]\d{4}",
    "us.itin": r"9\d\d-\d\d-\d{4}",
    "us.ssn": r"\d{3}-\d\d-\d{4}",
}
# One number in ten passes a check digit, so plain digits count only after the id's own name.
_NAMES = {
    "at.vnr": "SVNR|versicherungsnummer",
    "au.tfn": "TFN|tax file",
    "br.cpf": "CPF",
    "ca.sin": r"\b(?-i:SIN)\b|social insurance",
    "cz.rc": "rodné číslo",
    "de.idnr": "steuer-?id|identifikationsnummer|IdNr|tax id",
    "dk.cpr": r"\bCPR\b",
    "gb.nhs": "NHS",
    "in_.aadhaar": "aadhaa?r",
    "jp.in_": "my ?number card|マイナンバー",
    "nl.bsn": "BSN|burgerservicenummer",
    "no.fodselsnummer": "fødselsnummer",
    "pl.pesel": "PESEL",
    "ro.cnp": "CNP",
    "se.personnummer": "personnummer",
    "tr.tckimlik": "kimlik",
    "us.ssn": r"\bSSN\b|social security",
    "za.idnr": "ID number",
}
_PLAIN_DIGITS = r"\d(?:[ /-]?\d){8,12}"
_NAME_REACH = 40
_SHORTEST_IBAN = 15

Span = tuple[int, int]


@dataclass(frozen=True)
class _Kind:
    shape: str
    is_valid: Callable[[str], bool]
    # What must come shortly before it.
    name: str = ""

    @property
    def lead(self) -> str:
        return rf"(?i:{self.name})[^\d]{{0,{_NAME_REACH}}}" if self.name else ""

    def find(self, text: str) -> Iterator[Span]:
        """Not a part of a longer number, a fraction or a hash. Candidates may overlap."""
        alone = rf"{self.lead}(?<![0-9A-Za-z_])(?<!\d[.-])(?=({self.shape})(?!\w|[.-]\d))"
        found = re.finditer(alone, text, re.ASCII)
        return (match.span(1) for match in found if self.is_valid(match[1]))


class _Iban(_Kind):
    def find(self, text: str) -> Iterator[Span]:
        for found in re.finditer(rf"\b(?=({self.shape}))", text, re.ASCII):
            # The next word may pass for one more group.
            start = found.start()
            ends = (start + group.end() for group in re.finditer(r"\w+", found[1]))
            spans = ((start, end) for end in ends if end - start >= _SHORTEST_IBAN)
            yield from (span for span in spans if self.is_valid(text[slice(*span)]))


def find_numbers(text: str) -> Iterator[Span]:
    candidates, kinds = _kinds()
    for index in candidates.Match(text) or ():
        yield from kinds[index].find(text)


@cache
def _kinds() -> tuple[Any, list[_Kind]]:
    """Every kind, and the set that tells in one pass which of their shapes a text has."""
    kinds = [
        *(_Kind(shape, _passes_luhn) for shape in (_CARD, _LONG_CARD)),
        _Iban(_IBAN, _check("iban", check_country=False)),
        _Kind(_NATIONAL_INSURANCE, bool),
        *(_Kind(shape, _check(module)) for module, shape in _TELLING_SHAPES.items()),
        *(_Kind(_PLAIN_DIGITS, _check(module), name) for module, name in _NAMES.items()),
    ]
    options = re2.Options()
    options.max_mem = 32 * 2**20
    candidates = re2.Set.SearchSet(options)
    for kind in kinds:
        candidates.Add(f"(?i:{kind.name})" if kind.name else rf"\b(?:{kind.shape})\b")
    candidates.Compile()
    return candidates, kinds


def _passes_luhn(number: str) -> bool:
    return _check("luhn")(re.sub(r"\D", "", number))


def _check(module: str, **options: bool) -> Callable[[str], bool]:
    """The module is imported once a text has its shape, as few do."""
    return lambda number: bool(import_module(f"stdnum.{module}").is_valid(number, **options))
