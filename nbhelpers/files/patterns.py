"""The well-known names of columns, and the well-known values of labels."""

import re

from ..validation import NEEDS_A_HUMAN

NUMBER = r"[-+]?\d{1,15}(?:\.\d+|,\d\d?)?(?:[eE][-+]\d\d)?"
DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|.{0,25}\d:\d\d\b.{0,20}"
SENTIMENT = (
    r"(?i:pos|neg|neu|(?:positi|negati)[vf][aeo]?|neutr(?:al|o|e)|fresh|rotten|spam|ham|good|bad"
    r"|mixed|__label__\S+)"
)
LABEL_WORD = rf"{SENTIMENT}|(?i:yes|no|true|false)"
UNLABELLED = rf"(?i:unsup(?:ervised)?|unlabell?ed|{NEEDS_A_HUMAN})"
MISSING = rf"{UNLABELLED}|(?i:nan|<?n/?a>?|null|\\n|#n/a|#[a-z/0]+[!?])"

NAMES = {
    "text": "text|review|quote|sentence|phrase|comment|content|body|message|tweet|feedback"
    "|texte|texto|kommentar|commentaire|coment[aá]rio|отзыв|текст|评论",
    "label": "label|sentiment|polarity",
    "rating": "rating|star|overall|fresh|freshness|liked|sterne|оценка",
    # Often the label, but as often a property of something else, as in "ticket_class".
    "class": "score|class|target",
    "id": "id|idx|index|uuid|key|no|nr|row|unnamed",
    "title": "title|headline|subject|summary|name|author|titel|titre|t[ií]tulo|product|movie",
    "response": "reply|response|answer|antwort|r[ée]ponse|respuesta|resposta",
    # Columns whose small numbers, or whose yes and no, are no opinion of the text.
    "metadata": "count|useful|funny|cool|helpful|helpfulness|vote|like|thumb|version|verified|vine"
    "|month|day|fold|split|id|length|confidence",
    "topic": "category|topic|emotion|mood|intent|recommended|bewertung",
    "other": "date|time|post|sms|e?mail|document|description|input|type|opinion",
}
QUALIFIERS = "customer|user|full|raw|original|verified|sms|e?mail|sentiment|overall|review"


def has_name(name: str, *kinds: str, is_exact: bool = False) -> bool:
    """Return whether the last word of `name` is a known name of one of `kinds`.

    With `is_exact`, the other words must be neutral: "customer_review", but not "course_content".
    """
    *others, last = split_words(name) or [""]
    neutral = f"({QUALIFIERS}|{NAMES['text']})s?"
    if is_exact and not all(re.fullmatch(neutral, word) for word in others):
        return False
    return any(re.fullmatch(f"({NAMES[kind]})s?", last) for kind in kinds)


def has_word(name: str, kind: str) -> bool:
    """Return whether any word of `name` is a known name of `kind`."""
    return any(has_name(word, kind) for word in split_words(name))


def is_column_name(cell: str) -> bool:
    """Return whether `cell` is a known name. "review_date" is one, and "Great review" is not."""
    if len(cell) > 40 or re.search(r" \d|[.!?}]$", cell) or is_label_value(cell):
        return False
    kinds = ("text", "label", "rating", "class", "topic", "id", "title", "other")
    return has_name(cell, *kinds, is_exact=" " in cell)


def is_label_value(cell: str) -> bool:
    """Return whether `cell` is a number, or a word that is a label in many data sets."""
    return bool(re.fullmatch(f"{NUMBER}|{LABEL_WORD}", cell))


def split_words(name: str) -> list[str]:
    """Split "reviewText", "review_text" or "Review Text 2" into lower-case words."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:100]).casefold())
