"""Text without the differences that typing and spreadsheets make."""

import re
import unicodedata

_BLANKS = frozenset({"", "-", "--", "?", "na", "n/a", "#n/a", "nan", "none", "null", "unknown"})
_JOINERS = re.compile(r"(?<=\w)-(?=\w)|[\s_]+")
_WHOLE_NUMBER = re.compile(r"(\d+)(?:[.,]0+)?(?:e\+?0+)?")
_CAPITAL_IN_A_WORD = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-zA-Z])")


def folded(text: str) -> str:
    """The same in either letter case, and whether accents are composed or, as on macOS, apart."""
    return unicodedata.normalize("NFKC", text).casefold()


def normal(text: str) -> str:
    """Makes "lesion id" of "Lesion_ID ", and "1" of "1.0" and "1,0"."""
    words = _JOINERS.sub(" ", folded(text)).strip().removesuffix(".")
    return number[1] if (number := _WHOLE_NUMBER.fullmatch(words)) else words


def in_words(text: str) -> str:
    """Also makes "not melanoma" of "NotMelanoma"."""
    return normal(_CAPITAL_IN_A_WORD.sub(" ", text))


def is_blank(words: str) -> bool:
    """For text in `normal` form."""
    return words in _BLANKS
