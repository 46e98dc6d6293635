"""What the user says that their own headers and words mean: `--column` and `--label`."""

import shlex
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from dermwave.errors import DermwaveError
from dermwave_train.data.claims import Claim
from dermwave_train.data.headers import ROLES, Role, header_words
from dermwave_train.data.text import in_words, is_blank
from dermwave_train.data.vocabulary import VOCABULARY, Diagnosis
from dermwave_train.data.wording import Reading, exact_term, read_wording


def option(name: str, left: str, right: str) -> str:
    """An option as it is typed in a shell."""
    value = shlex.quote(f"{left}={right}")
    return f"--{name}={value}" if left.startswith("-") else f"--{name} {value}"


class Glossary:
    def __init__(self, columns: Iterable[tuple[str, str]] = (), labels: Iterable[tuple[str, str]] = ()):
        self._roles: dict[str, list[Role]] = defaultdict(list)
        self.unmet_headers: dict[str, str] = {}
        """Those that no table has had so far, each as it was typed."""
        for role, header in columns:
            self._roles[header_words(header)].append(_role(role))
            self.unmet_headers[header_words(header)] = header
        self._meanings: dict[str, Diagnosis | None] = {}
        for words, name in labels:
            if self._meanings.setdefault(in_words(words), _diagnosis(name)) is not _diagnosis(name):
                raise DermwaveError(f"--label gives {words!r} two meanings")
        self.claim = cache(self._claim)

    def roles(self, header: str) -> list[Role]:
        self.unmet_headers.pop(header_words(header), None)
        return self._roles.get(header_words(header), [])

    def defines(self, text: str) -> bool:
        return in_words(text) in self._meanings

    def term(self, text: str) -> Diagnosis | None:
        """The diagnosis of which this is just a name, the user's or ours."""
        return self._meanings[in_words(text)] if self.defines(text) else exact_term(text)

    def _claim(self, text: str, place: str) -> Claim | None:
        """None if the text says nothing."""
        if self.defines(text):
            diagnosis = self.term(text)
            return Claim(text, place, Reading(diagnosis)) if diagnosis else None
        return None if is_blank(in_words(text)) else Claim(text, place, read_wording(text))


def _role(name: str) -> Role:
    words = header_words(name).removesuffix(" id").replace("diagnosis", "label")
    for role in ROLES:
        if header_words(role) == words:
            return role
    raise DermwaveError(f"--column: {name!r} is not a role; choose from {', '.join(ROLES)}")


def _diagnosis(name: str) -> Diagnosis | None:
    if in_words(name) == "ignore":
        return None
    diagnosis = read_wording(name).diagnosis
    if not (diagnosis and diagnosis.label):
        names = ", ".join(known.name for known in VOCABULARY if not known.is_vague)
        raise DermwaveError(f"--label: {name!r} is not a diagnosis; choose from {names}, or ignore")
    return diagnosis
