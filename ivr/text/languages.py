"""The few words of each language that the comparison must know."""

import unicodedata


def base_language(language: str) -> str:
    """The language without its region: "en" for "en-GB"."""
    return language.replace("_", "-").partition("-")[0].lower()


def fold(text: str) -> str:
    """Lower case with no accents, since engines and flow authors both vary in those."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    return "".join(c for c in letters if not "\u0300" <= c <= "\u036f")


def word_set(words: str) -> frozenset[str]:
    return frozenset(fold(words).split())


KEY_NAMES = {
    **dict.fromkeys(
        word_set("# pound hash hashtag cancelletto almohadilla numeral dièse raute rautetaste")
        | word_set("cardinal sustenido hekje решётка решётку"),
        "#",
    ),
    **dict.fromkeys(
        word_set("* star asterisk asterisco estrella étoile stern sterntaste sterretje")
        | word_set("звёздочка звёздочку"),
        "*",
    ),
}

_NEGATIONS = {
    "en": word_set("no not never none nothing nobody neither nor without unable unless"),
    "de": word_set("nicht kein keine keinen keiner nie niemand ohne nein"),
    "es": word_set("no nunca nadie nada ningún ninguna sin ni"),
    "fr": word_set("ne pas non jamais aucun aucune sans rien"),
    "it": word_set("non no mai nessun nessuno nessuna senza niente"),
    "nl": word_set("niet geen nooit niemand zonder nee"),
    "pt": word_set("não nunca nenhum nenhuma ninguém sem nada"),
    "ru": word_set("не нет ни никогда никто нельзя без"),
}


def negations(language: str) -> frozenset[str]:
    return _NEGATIONS.get(base_language(language), frozenset())


MONTHS = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
)
WEEKDAYS = word_set("monday tuesday wednesday thursday friday saturday sunday")
DAYS = WEEKDAYS | word_set("today tomorrow yesterday")
DIGIT_HOMOPHONES = {"oh": "0", "o": "0", "won": "1", "to": "2", "too": "2", "for": "4", "ate": "8"}
