"""Unicode normalization, and the patterns that define a token in any script."""

import re
import unicodedata
from functools import cache

lazy import regex

# Scripts without spaces between words, and Korean, which is agglutinative. Without a dictionary,
# the best unit for them is the grapheme cluster, `\X`: a letter with its combining marks.
UNSPACED = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}&&\p{L}]"
)
_GRAPHEME = rf"(?={UNSPACED})\X"
_LETTER = rf"[\p{{L}}\p{{N}}_--{UNSPACED}]"  # Python's \w, without those scripts
_JOINER = rf"[\u200c\u200d](?={_LETTER})"  # zero-width, inside Persian and Indic words
_RUN = rf"[a-z]++|\p{{Ll}}++|{_LETTER}++"  # the first two alternatives only match faster
_WORD = rf"(?:{_RUN})(?:(?!\n)(?:{_RUN}|\p{{M}}|{_JOINER}))*+"
_EMOTICON = rf"(?:[:;=]['-]?[()/dp]|<3)(?!{_LETTER}|/)"
_SYMBOL = r"[^\s\u200d\ufe0f\p{Emoji_Modifier}]"  # ignores an emoji's style and skin tone
_EMOJI = rf"{_EMOTICON}|[\p{{Extended_Pictographic}}--©®™]"
_APOSTROPHE = r"[´‘`′＇](?<=\w.)(?=\p{Latin})|ʼ(?<=n.)(?=t(?!\p{Latin}))"

# Both also match a newline, so that many chunks can be searched in one call.
WORD_PATTERN = rf"\n|{_WORD}|{_GRAPHEME}"
TOKEN_PATTERN = rf"\n|{_WORD}(?:'t(?!{_LETTER}))?|{_GRAPHEME}|{_EMOTICON}|{_SYMBOL}"

NEGATION_PREFIX = "NOT_"  # upper case, so no lower-cased word starts with it

# Ligatures, Arabic presentation forms, full-width letters and digits, and half-width katakana.
PRESENTATION_FORMS = "[\ufb00-\ufdff\ufe70-\ufefc０-９Ａ-Ｚａ-ｚ\uff66-\uff9f]+"
# Code points that depend on the keyboard, mapped to the ones that NLTK's stemmers expect.
LETTER_VARIANTS = {
    "\u06cc": "\u064a",  # Persian and Arabic yeh
    "\u06a9": "\u0643",  # Persian and Arabic kaf
    "\u0640": "",  # tatweel, which only stretches a word
    "\u021b": "\u0163",  # Romanian t with a comma and with a cedilla
    "\u0219": "\u015f",  # likewise s
    **{chr(0x6F0 + digit): chr(0x660 + digit) for digit in range(10)},  # Persian and Arabic digits
}


@cache
def compile_pattern(pattern: str) -> regex.Pattern:
    """Compile `pattern` on first use, with set operations enabled."""
    return regex.compile(pattern, regex.V1)


def normalize_text(text: str, unify_letters: bool = True) -> str:
    """Lower-case `text`, and map equivalent spellings to one.

    Models of stored formats 0 and 1 were fitted without `unify_letters`.

    >>> normalize_text("Don´t, İyi, ﬁne")
    "don't, iyi, fine"
    """
    if unify_letters:
        text = re.sub(PRESENTATION_FORMS, lambda run: unicodedata.normalize("NFKC", run[0]), text)
    text = unicodedata.normalize("NFC", text).lower()
    text = text.replace("i\u0307", "i")  # lower() turns "İ" into "i" and a combining dot
    if unify_letters:
        for variant, letter in LETTER_VARIANTS.items():
            text = text.replace(variant, letter)
    return compile_pattern(_APOSTROPHE).sub("'", text.replace("’", "'"))


def split_negation(token: str) -> tuple[str, str]:
    """Split `token` into its negation prefix, which may be empty, and its word.

    >>> split_negation("NOT_good"), split_negation("good")
    (('NOT_', 'good'), ('', 'good'))
    """
    _, prefix, word = token.rpartition(NEGATION_PREFIX)
    return prefix, word


def is_word(token: str) -> bool:
    """Return whether `token` consists of letters or digits, unlike "!" and ":)"."""
    return token[0].isalnum() or token[0] == "_"


def is_emoji(token: str) -> bool:
    """Return whether `token` is an emoji or an emoticon."""
    return not token.isalnum() and compile_pattern(_EMOJI).match(token) is not None


def is_punctuation(token: str) -> bool:
    """Return whether `token`, without its negation prefix, is neither a word nor an emoji."""
    word = token.removeprefix(NEGATION_PREFIX)
    return not (is_word(word) or is_emoji(word))


def is_unspaced(token: str) -> bool:
    """Return whether `token` belongs to a script that is tokenized by character."""
    return not token.isascii() and compile_pattern(UNSPACED).match(token) is not None
