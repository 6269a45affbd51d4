"""One form for everything that can be written, or said, in several ways."""

import re
from collections.abc import Iterator
from functools import lru_cache

from dialproof.ivr.text.languages import KEY_NAMES, MONTHS, base_language, fold, word_set
from dialproof.ivr.text.numbers import MAX_DIGITS, ORDINAL, read_numbers, spell
from dialproof.ivr.text.token import Token

CURRENCIES = {"$": "dollar", "€": "euro", "£": "pounds"}

_AMOUNT = r"[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+"
_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff])"
# Scripts with no spaces are compared character by character.
_UNSPACED = r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]"
_PLAIN = rf"(?P<word>{_UNSPACED}|\d+|{_LETTER}+(?:['’]{_LETTER}+)*|[#*])"
_OTHER = re.compile(rf"(?P<grouped>[0-9]{{1,3}}(?:\.[0-9]{{3}})+(?![0-9]))|{_PLAIN}")
_ENGLISH = re.compile(
    rf"""(?P<minus>(?<![\w.,)-])-(?=[$€£]?[0-9]))
    | (?P<currency>[$€£])\ ?(?P<whole>{_AMOUNT})(?:\.(?P<cents>[0-9]{{1,2}})(?![0-9]))?
      (?P<scale>\ (?:thousand|million|billion))?
    | (?P<year>[12][0-9]{{3}})-(?P<month>0[1-9]|1[0-2])-(?P<day>[0-3][0-9])\b
    | (?P<us_month>0?[1-9]|1[0-2])/(?P<us_day>[0-3]?[0-9])/(?P<us_year>[0-9]{{4}}|[0-9]{{2}})\b
    | (?P<hour>[0-2]?[0-9])(?::|\.(?=[0-9]{{2}}\ ?[ap]\.?m\b))(?P<minute>[0-5][0-9])(?![0-9])
    | (?P<nth>[0-9]{{1,{MAX_DIGITS}}})(?:st|nd|rd|th)\b
    | (?P<tens>[2-9]0)(?=[\ -]second\b)
    | (?P<grouped>{_AMOUNT})(?:\.(?P<decimals>[0-9]+)(?!\.?[0-9])(?<![0-9]{{3}}\.[0-9]{{4}}))?
    | (?P<half>[ap])\.\ ?m\b
    | (?P<dot>(?<=www)\.|\.(?=(?:com|org|net|gov|edu)\b))
    | (?P<sign>[%&@+])
    | {_PLAIN}""",
    re.VERBOSE | re.IGNORECASE,
)
_SIGNS = {"%": "percent", "&": "and", "@": "at", "+": "plus"}
_SHORT_FORMS = {
    "can't": "can not",
    "cannot": "can not",
    "won't": "will not",
    "shan't": "shall not",
    "let's": "let us",
    "cant": "can not",
    "wont": "will not",
    "youve": "you have",
    "weve": "we have",
    "youll": "you will",
    **{f"{verb}nt": f"{verb} not" for verb in word_set("do does did is are was has have could")},
    "ok": "okay",
    "mr": "mister",
    "dr": "doctor",
    "ext": "extension",
    "dept": "department",
    "hrs": "hours",
    "zed": "z",
    "www": "w w w",
}
_ENDINGS = {"n't": "not", "'ve": "have", "'re": "are", "'ll": "will", "'m": "am", "'d": "would"}
_TAKES_IS = word_set("it that there here what who he she where how")
_UNITS = {"dollars": "dollar", "euros": "euro", "cents": "cent", "pence": "cent"}
_MONTH_OF = {
    name[:size]: name for name in MONTHS for size in (3, 4, 9) if size != 4 or name[0] == "s"
}


def tokens(text: str, language: str = "en") -> tuple[str, ...]:
    return tuple(token.text for token in scan(text, language))


def spoken(text: str, language: str = "en") -> list[str]:
    """The words that someone reading the text aloud would say."""
    return [word for token in _words(text, base_language(language)) for word in token.said.split()]


@lru_cache(maxsize=8192)
def scan(text: str, language: str = "en") -> tuple[Token, ...]:
    """The tokens, each with its place in the text."""
    language = base_language(language)
    found = read_numbers(list(_words(text, language)), text, language)
    if language == "en":
        found = _dates(_phrases(found))
    return tuple(token._replace(text=KEY_NAMES.get(token.text, token.text)) for token in found)


def _words(text: str, language: str) -> Iterator[Token]:
    for found in (_ENGLISH if language == "en" else _OTHER).finditer(text):
        if found["word"] and not found["word"].isdecimal():
            # A contraction is several words, said as one.
            word = fold(found["word"])
            said = {"#": "pound", "*": "star"}.get(word, found["word"].lower().replace("’", "'"))
            for index, part in enumerate(_expand(word) if language == "en" else [word]):
                yield Token(part.replace("'", ""), "" if index else said, *found.span())
            continue
        for part in _written(found).split():
            digits = "".join(str(int(c)) for c in part) if part.isdecimal() else ""
            yield Token(digits or part, spell(digits, language) if digits else part, *found.span())


def _expand(word: str) -> list[str]:
    if word in _SHORT_FORMS:
        return _SHORT_FORMS[word].split()
    if word.endswith("'s") and word[:-2] in _TAKES_IS:
        return [word[:-2], "is"]
    for ending, full in _ENDINGS.items():
        if word.endswith(ending):
            return [word.removesuffix(ending), full]
    return [word]


def _written(found: re.Match[str]) -> str:
    """Figures and signs, as words and plain runs of digits."""
    match {name: value for name, value in found.groupdict().items() if value}:
        case {"currency": sign, "whole": whole, "scale": scale, **rest}:
            fraction = f"point {rest['cents']}" if rest else ""
            return f"{whole.replace(',', '')} {fraction} {scale.lower()} {CURRENCIES[sign]}"
        case {"currency": sign, "whole": whole, **rest}:
            cents = int(rest.get("cents", "0").ljust(2, "0"))
            unit = CURRENCIES[sign] + "s" * (sign != "£" and whole != "1")
            return f"{whole.replace(',', '')} {unit}" + f" and {cents} cents" * bool(cents)
        case {"year": year, "month": month, "day": day} | {
            "us_year": year,
            "us_month": month,
            "us_day": day,
        }:
            return f"{MONTHS[int(month) - 1]} {int(day)} {year}"
        case {"hour": hour, "minute": minute}:
            return f"{int(hour)} {'' if minute == '00' else minute}"
        case {"nth": number}:
            return spell(str(int(number)), "en", ordinal=True)
        case {"tens": number}:
            return spell(number, "en")
        case {"grouped": number, "decimals": decimals}:
            return f"{number.replace(',', '')} point {' '.join(decimals)}"
        case {"grouped": number}:
            return re.sub("[.,]", "", number)
        case {"half": half}:
            return f"{half.lower()} m"
        case {"sign": sign}:
            return _SIGNS[sign]
        case {"minus": _} | {"dot": _}:
            return str(found.lastgroup)
    return found[0]


def _merged(text: str, parts: list[Token]) -> Token:
    return Token(text, " ".join(part.said for part in parts), parts[0].start, parts[-1].end)


def _phrases(found: list[Token]) -> list[Token]:
    """Money, times and the names of keys."""
    out: list[Token] = []
    for token in found:
        after_number = bool(out) and out[-1].text.isdigit()
        out.append(token)
        last = [t.text for t in out[-5:]]
        if last[-2:] in (["a", "m"], ["p", "m"]):
            out[-2:] = [_merged("".join(last[-2:]), out[-2:])]
        elif last[-2:] == ["number", "sign"]:
            out[-2:] = [_merged("#", out[-2:])]
        elif last[-2:] == ["per", "cent"]:
            out[-2:] = [_merged("percent", out[-2:])]
        elif last[-2:] == ["0", "clock"]:
            del out[-2:]
        elif token.text == "oclock" and after_number:
            out.pop()
        elif after_number and token.text in {*_UNITS, *_UNITS.values()}:
            out[-1] = token._replace(text=_UNITS.get(token.text, token.text))
            if out[-1].text == "cent":
                _tidy_cents(out)
    return out


def _tidy_cents(out: list[Token]) -> None:
    """Drop the "and" before cents, and whichever of the two amounts is zero."""
    first = len(out) - 1
    while first and out[first - 1].text.isdigit():
        first -= 1
    if first > 1 and out[first - 1].text == "and" and out[first - 2].text in CURRENCIES.values():
        first -= 1
        del out[first]
    if first < 2 or out[first - 1].text not in CURRENCIES.values():
        return
    if all(token.text == "0" for token in out[first:-1]):
        del out[first:]
    elif out[first - 2].text == "0" and (first == 2 or not out[first - 3].text.isdigit()):
        del out[first - 2 : first]


def _dates(found: list[Token]) -> list[Token]:
    """ "The third of March", "March the third" and "Mar 3" all become "march 3"."""
    shape = "".join(
        "d"
        if t.text.isdigit()
        else "M"
        if t.text in _MONTH_OF
        else {ORDINAL: "h", "the": "t", "of": "o"}.get(t.text, ".")
        for t in found
    )
    out = list(found)
    for date in reversed(list(re.finditer("t?(dd?)ho?(M)|(M)t?(dd?)(?:h|(?<!td)(?<!tdd))", shape))):
        day, month = (date.span(1), date.start(2)) if date[1] else (date.span(4), date.start(3))
        parts = [found[month]._replace(text=_MONTH_OF[found[month].text]), *found[slice(*day)]]
        if date[1]:
            start, end = found[date.start()].start, found[month].end
            parts = [part._replace(start=start, end=end) for part in parts]
        out[slice(*date.span())] = parts
    return out
