"""Masking what has the shape of a secret.

The vendors' patterns are detect-secrets' own. Only the patterns are used, so nothing is verified
over the network. RE2 runs them: all in one pass, and in linear time whatever the text.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, AnyStr

import re2

from wikiwright.transcripts.command_lines import find_passwords
from wikiwright.transcripts.personal_numbers import find_numbers
from wikiwright.transcripts.seed_phrases import find_seed_phrases
from wikiwright.transcripts.vendors_patterns import vendors_patterns

MASK = "[secret]"

# Addresses aren't secrets. The others' patterns cover less or more than the secret itself, and
# are replaced below.
_UNUSED_DETECTORS = {
    "IPPublicDetector",
    "PrivateKeyDetector",
    "BasicAuthDetector",
    "NpmDetector",
    "JwtTokenDetector",
}
# RE2 has no lookaround. Without it a pattern matches slightly more.
_LOOKAROUND = re.compile(r"\(\?<?[=!](?:\\.|[^()\\])*\)")

_TOKEN_PATTERNS = (
    # A key's body goes with its header, also when the paste stops before the footer.
    r"(?s)-{4,5} ?BEGIN [A-Z0-9 ]*PRIVATE KEY.*?END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-{4,5}",
    r"-{4,5} ?BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-{4,5}(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+",
    r"Private-Lines: \d+(?:\s+[A-Za-z0-9+/=]{16,})+",
    r"\beyJ[\w=-]{8,}\.[\w=-]{8,}(?:\.[\w=+/-]+)?",
    r"\bsk-(?:ant|proj|or|svcacct|admin)-[\w-]{20,}|\bsk-[A-Za-z0-9]{32,}",
    r"\b(?:hf|npm|gsk|whsec|[sr]k_test)_[A-Za-z0-9]{24,}|\bgithub_pat_\w{22,}",
    r"\bAIza[\w-]{35}|\bya29\.[\w-]{30,}|\bxai-[A-Za-z0-9]{40,}",
)
# In these the first group is the secret.
_CONTEXT_PATTERNS = (
    r"://[^\s:/@]*:([^\s/]+)@[\w\[]",
    r"(?i)\bauthorization[\"']?\s*[:=]\s*[\"']?(?:bearer|basic|token) +([\w.~+/=-]{12,})",
    r"\bBearer +([\w.~+/=-]{24,})",
    r"\bcurl [^\n]*?(?:-u|--user) +[\"']?[^\s:]+:([^\s\"']+)",
    r"--(?:password|token|api-key) +[\"']?([^\s\"']*[0-9][^\s\"']*)",
)
_MORE_KEYWORDS = ("token", "passphrase", "_pass", "api[ -]key", "access[_-]?key", "credentials?")
_EVERYDAY_WORDS = (b"secret", b"token", b"credential", b"credentials")
_VALUE = r"""\\"[^"\n]+\\"|"(?:[^"\\\n]|\\.)+"|'[^'\n]+'|`[^`\n]+`|[^\s="`][^\s"`]*"""
_QUOTED = re.compile(rb"""(\\"|["'`])(.+)\1""")
_LINE_END = re.compile(rb"[ \t]*(?:\n|$)|[ \t]+#")
# Variables, templates and code stand where a secret would, and are not one.
_PLACEHOLDER = re.compile(
    rb"\$[{(].*|\$[A-Z_]+|\{\{.*|<.*>|\[secret\].*|[*.x]+|(?i:true|false|null|none|nil),?"
    rb"|[A-Za-z_.]+[(\[](?:.*[)\]][,;]?)?"
)
_SETTING_NAME = re.compile(rb"[_.-]|[a-z][A-Z]|^[A-Z0-9]+$")
_NOT_A_WORD = re.compile(rb"[A-Za-z].*(?:[0-9]|[!@#$%^&+=].)|[0-9][A-Za-z].{4}|^[0-9]{6,}$")
_TOKEN_TAIL = re.compile(rb"[\w-]*")


@dataclass(frozen=True)
class _Rule:
    pattern: Any

    def find(self, text: bytes) -> Iterator[tuple[int, int]]:
        for match in self.pattern.finditer(text):
            yield match.span(1 if self.pattern.groups else 0)


class _VendorRule(_Rule):
    def find(self, text: bytes) -> Iterator[tuple[int, int]]:
        covered = 0
        for match in self.pattern.finditer(text):
            # Some patterns capture the secret, and others only a prefix such as "ghp".
            captured = self.pattern.groups and len(match[1] or b"") >= 20
            start, end = match.span(1 if captured else 0)
            found = text[start:end]
            start += len(found) - len(found.lstrip(b' \t\n=:"'))
            end -= len(found) - len(found.rstrip(b' \t\n"'))
            inside_a_word = text[start - 1 : start].isalnum() and text[start - 2 : start] != b"\\n"
            # "APPLICATIONS" is as good a key as any to a pattern that only wants letters.
            if end <= covered or inside_a_word or (text[start:end].isalpha() and end - start < 20):
                continue
            tail = _TOKEN_TAIL.match(text, end)
            covered = tail.end() if tail else end
            yield start, covered


class _SettingRule(_Rule):
    """A value given to a name such as "password", in a configuration file or in a sentence."""

    def find(self, text: bytes) -> Iterator[tuple[int, int]]:
        for match in self.pattern.finditer(text):
            start, end = match.span(3)
            quoted = _QUOTED.fullmatch(match[3])
            if quoted:
                start, end = start + quoted.start(2), start + quoted.end(2)
            elif text[match.start() - 1 : match.start()] in (b"?", b"&"):
                # In a URL the value ends at the next "&", which another rule sees to.
                continue
            elif b"=" not in match[2]:
                end = start + len(match[3].rstrip(b".,;)?"))
            value = text[start:end]
            if (
                value
                and not _PLACEHOLDER.fullmatch(value)
                and _is_secret(match, value, bool(quoted))
            ):
                yield start, end


def _is_secret(match: Any, value: bytes, quoted: bool) -> bool:
    """Tells `password: swordfish` from "the secret: patience" and "my password is too short"."""
    name, separator = match[1], match[2]
    is_everyday_word = name.lower() in _EVERYDAY_WORDS
    looks_random = len(value) >= 6 and bool(_NOT_A_WORD.search(value[:200]))
    if separator.strip(b": ").isalpha():
        if is_everyday_word:
            return looks_random and len(value) >= 16
        return looks_random or quoted
    if looks_random or separator == b"=" or separator.startswith((b'"', b"'", b"\\")):
        return True
    before = match.string[max(match.start() - 40, 0) : match.start()].rpartition(b"\n")[2]
    starts_line = not before.strip(b" \t-")
    ends_line = bool(_LINE_END.match(match.string, match.end()))
    if is_everyday_word:
        return starts_line and (ends_line or quoted) and (bool(before) or b"=" in separator)
    if quoted or b"=" in separator:
        return True
    return ends_line and (starts_line or bool(_SETTING_NAME.search(name)))


@cache
def _rules() -> tuple[Any, list[_Rule]]:
    """Every rule, and the set that tells in one pass which of them match."""
    detectors, keywords = vendors_patterns()
    rules: list[_Rule] = [
        _VendorRule(_compile(_LOOKAROUND.sub("", pattern)))
        for detector, patterns in detectors.items()
        if detector not in _UNUSED_DETECTORS
        for pattern in patterns
    ]
    rules += [_Rule(_compile(pattern)) for pattern in _TOKEN_PATTERNS + _CONTEXT_PATTERNS]
    name = rf"[\w.-]*(?:{'|'.join([*keywords, *_MORE_KEYWORDS])})(?:[_.-]?(?:key|base|hash|\d+))*"
    rules.append(_Rule(_compile(rf"""(?i)[?&]{name}=([^\s&"'`]+)""")))
    assigned = r"[\\\"'\]]{0,2}[ \t]*(?:=>|:=|=|:)[ \t]*"
    # Narrower than an assigned value, so that "the secret is patience" doesn't even match.
    told = r"""["'`][^"'`\n]+["'`]|[^\s"`]*[0-9!@#$%^&+=][^\s"`]*"""
    for separator, value in ((assigned, _VALUE), (" is:? | was ", told)):
        rules.append(_SettingRule(_compile(rf"(?i)({name})({separator})({value})")))
    candidates = re2.Set.SearchSet(_options())
    for rule in rules:
        candidates.Add(rule.pattern.pattern)
    candidates.Compile()
    return candidates, rules


def _options() -> Any:
    options = re2.Options()
    options.max_mem = 32 * 2**20
    options.log_errors = False
    return options


def _compile(pattern: str) -> Any:
    # RE2 refuses counts over 1,000. The rest of a longer token is masked as its tail.
    return re2.compile(re.sub(r",\d{4,}\}", ",}", pattern).encode(), _options())


def mask_secrets(text: str) -> str:
    return mask_credentials(mask_keys(text))


def mask_keys(text: str) -> str:
    """A chat without an id is named by what this leaves of it, so new rules belong below."""
    candidates, rules = _rules()
    encoded = text.encode()
    matching = candidates.Match(encoded)
    if not matching:
        return text
    spans = (span for index in matching for span in rules[index].find(encoded))
    return _replaced(encoded, spans, MASK.encode()).decode()


def mask_credentials(text: str) -> str:
    """Personal numbers, seed phrases, and passwords on command lines."""
    spans = [*find_numbers(text), *find_seed_phrases(text), *find_passwords(text)]
    return _replaced(text, spans, MASK)


def masked(text: str, secrets: Iterable[str]) -> str:
    """Masks what has a secret's shape, and the secrets that the model found, word for word."""
    spans = (found.span() for secret in secrets for found in _spellings(secret).finditer(text))
    return mask_secrets(_replaced(text, spans, MASK))


def _spellings(secret: str) -> re.Pattern[str]:
    """A reply may space a number's digits otherwise. A longer number is another one."""
    if re.fullmatch(r"[\d\s-]+", secret) and (digits := re.findall(r"\d", secret)):
        return re.compile(rf"(?<!\d){'[ –-]?'.join(digits)}(?!\d)")
    words = r"\s+".join(map(re.escape, secret.split()))
    return re.compile(rf"{re.escape(MASK)}|{words or '(?!)'}", re.IGNORECASE)


def _replaced(text: AnyStr, spans: Iterable[tuple[int, int]], mask: AnyStr) -> AnyStr:
    kept: list[AnyStr] = []
    position = 0
    for start, end in sorted(spans):
        if start >= position:
            kept += [text[position:start], mask]
        position = max(position, end)
    kept.append(text[position:])
    return text[:0].join(kept)
