"""Turns text into the terms that are indexed and searched: exactly for `bm25_v1`, and loosely for recall."""

import re
import threading
import time
import unicodedata
from functools import lru_cache

import regex
from Stemmer import Stemmer

from search.english import BASE_FORMS, FUNCTION_WORDS, MONTHS

_EXACT_WORD = regex.compile(r"[\p{Alphabetic}\p{N}]+")

# Scripts that put no space between words or, like Korean, none before a particle.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
_UNSPACED_RUN = regex.compile(rf"[{_UNSPACED}]+")
_WORD = regex.compile(rf"{_LETTER}+", regex.V1)
_JOINER = regex.compile(r"[-_./:@]")
_COMPOUND = regex.compile(rf"(?<!{_LETTER}){_LETTER}++(?:{_JOINER.pattern}{_LETTER}++)+", regex.V1)
# `re` is several times as fast as `regex`, where it will do.
_ASCII_WORD, _MAY_JOIN = re.compile(r"[a-z0-9]+"), re.compile(rf"{_JOINER.pattern}\S")
_SYMBOL = regex.compile(r"\p{So}")
# Accents and vowel points that writers often leave out, and characters that cannot be seen.
_OPTIONAL = regex.compile(
    r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}])\p{Mn}+|[\p{Default_Ignorable_Code_Point}--\u200b]", regex.V1
)
_SPEAKER = regex.compile(r"([^:\n]{1,40}):\s")
_ISO_DATE = regex.compile(r"\b[0-9]{4}-(0[1-9]|1[0-2])(?:-([0-3][0-9]))?(?![0-9])")

# A script does not say which language a word is in. These are the likeliest, and a wrong guess is at least consistent.
_LANGUAGES = {"CYRILLIC": "russian", "GREEK": "greek", "ARABIC": "arabic", "DEVANAGARI": "hindi", "TAMIL": "tamil"}
_LONGEST_STEMMED = 40


def exact_terms(text: str) -> list[str]:
    return [word.lower() for word in _EXACT_WORD.findall(text)]


def loose_terms(text: str, without: frozenset[str] = frozenset()) -> list[str]:
    text = _folded(text)
    words = (_ASCII_WORD if text.isascii() else _WORD).findall(text)
    if _MAY_JOIN.search(text):
        # A code such as INV-0042 is also one term, which other codes with the same parts do not match.
        words += [_JOINER.sub("", compound) for compound in _COMPOUND.findall(text)]
    terms = [_stem(word) if len(word) <= _LONGEST_STEMMED else word for word in words if word not in without]
    if not text.isascii():
        terms += _SYMBOL.findall(text)
        for run in _UNSPACED_RUN.findall(text):
            terms += [*run, *map(str.__add__, run, run[1:])]
    return terms


def question_terms(text: str) -> list[str]:
    """The distinct terms of a recall query. Function words count only when there is nothing else."""
    for month, day in _ISO_DATE.findall(text):
        text += f" {MONTHS[int(month) - 1]} {day.lstrip('0')}"
    return list(dict.fromkeys(loose_terms(text, FUNCTION_WORDS) or loose_terms(text)))


def date_terms(millis: int) -> list[str]:
    """The year, month and day, in UTC."""
    year, month, day = time.gmtime(millis // 1000)[:3]
    return [str(year), _stem(MONTHS[month - 1]), str(day)]


def dates_among(terms: list[str]) -> list[str]:
    """The terms that may name a date. A small number is taken for a day only beside a month."""
    months = [term for term in terms if term in _MONTH_TERMS]
    return months + [term for term in terms if term.isdigit() and (len(term) == 4 or (months and len(term) <= 2))]


def speaker_terms(text: str) -> list[str]:
    """The name in a turn that is written as `name: words`."""
    found = _SPEAKER.match(text)
    return loose_terms(found[1]) if found else []


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _OPTIONAL.sub("", decomposed))


class _Stemmers(threading.local):
    """A stemmer must not be shared between threads."""

    def __init__(self) -> None:
        self.by_language = {language: Stemmer(language, 0) for language in ("english", *_LANGUAGES.values())}


_stemmers = _Stemmers()


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    script = "" if word.isascii() else unicodedata.name(word[0], "").partition(" ")[0]
    stemmer = _stemmers.by_language[_LANGUAGES.get(script, "english")]
    return str(stemmer.stemWord(BASE_FORMS.get(word, word)) or word)


_MONTH_TERMS = frozenset(map(_stem, MONTHS))
