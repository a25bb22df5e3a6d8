"""From bytes to text, and from escape sequences to the characters that they stand for."""

import codecs
import io
import re
from collections.abc import Iterator
lazy import html
lazy from html.entities import html5

import pandas as pd
lazy import chardet

from .options import AmbiguousInputError
from .table import repair_surrogates

REPLACEMENT = "\ufffd".encode()
BLOCK_SIZE = 2**16  # bytes decoded at a time, so that a large file is never held as a str

ENTITY = r"&(?:amp;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z]\w{1,30};)"
BYTES_LITERAL = r"""b'([^'\\]|\\.)*'|b"([^"\\]|\\.)*\""""
UTF8_ESCAPES = r"\\x[c-f][0-9a-f](?:\\x[89ab][0-9a-f])+"
# A program never escapes an ASCII letter or digit, and "yes\no" has no line break.
LINE_BREAK = r"""\\n(?=[^a-z"'\s])|(?<=[.!?,])\\n"""
GENERATED_ESCAPE = rf'\\u(?!00[46][1-9a-fA-F]|003\d)[0-9a-fA-F]{{4}}|\\"|{UTF8_ESCAPES}'
WINDOWS_PATH = r"\b[A-Z]:\\\w+\\|\\\\\w+\\\w"


def detect_encoding(raw: bytes) -> str:
    """Return the encoding that chardet detects, or UTF-8 if `raw` is damaged UTF-8."""
    encoding = chardet.detect(raw, max_bytes=len(raw) + 1)["encoding"]
    if encoding is None:
        raise ValueError("It is not a text file. Save it as CSV, JSON Lines, Parquet or .xlsx.")
    is_unicode = encoding.lower().startswith(("utf", "ascii"))
    return "utf-8" if not is_unicode and _is_damaged_utf8(raw) else encoding


def convert_to_utf8(raw: bytes, encoding: str, is_explicit: bool) -> tuple[bytes, int]:
    """Return `raw` in UTF-8, and the count of invalid sequences that were replaced.

    They are replaced only if the caller passed `encoding="utf-8"`, and are otherwise an error.
    """
    try:
        is_utf8 = codecs.lookup(encoding).name.startswith("utf-8")
        "".encode(encoding)  # rejects codecs such as "hex"
    except LookupError:
        raise ValueError(f"There is no encoding={encoding!r}. Try 'utf-8' or 'cp1252'.") from None
    data, replacement_count = raw, 0
    if not is_utf8:
        data = _transcode_bytes(raw, encoding, "strict")
    elif not is_valid_utf8(raw):
        data = _transcode_bytes(raw, "utf-8", "replace" if is_explicit else "strict")
        replacement_count = data.count(REPLACEMENT) - raw.count(REPLACEMENT)
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\0", b""), replacement_count


def is_valid_utf8(raw: bytes) -> bool:
    """Return whether every byte is part of a UTF-8 character."""
    try:
        for _ in codecs.iterdecode(_split_blocks(raw), "utf-8"):
            pass
    except UnicodeDecodeError:
        return False
    return True


def unescape_texts(texts: pd.Series, has_backslash_escapes: bool) -> tuple[pd.Series, int]:
    """Return `texts` with escapes decoded, each cell on its own, and the count of changed cells."""
    # RE2 scans for one literal prefix much faster than for an alternation.
    has_escape = texts.str.contains("&[#A-Za-z]") | texts.str.contains(r"\\")
    is_candidate = (has_escape | texts.str.startswith(("b'", 'b"'))).to_numpy(bool)
    original = texts[is_candidate]
    decoded = pd.array([_unescape_text(text, has_backslash_escapes) for text in original], "str")
    if change_count := int((original != decoded).sum()):
        texts = texts.copy()
        texts[is_candidate] = decoded
    return texts, change_count


def _unescape_text(text: str, has_backslash_escapes: bool) -> str:
    escapes = rf'{UTF8_ESCAPES}|\\u[0-9a-fA-F]{{4}}|\\["\\]'
    if text.isascii() and re.fullmatch(BYTES_LITERAL, text):
        text = re.sub(rf"{escapes}|\\['nrt]", _decode_escape, text[2:-1])
    elif has_backslash_escapes and not re.search(WINDOWS_PATH, text):
        if re.search(LINE_BREAK, text):
            escapes += r"|\\r\\n|\\n"
        if re.search(f"{GENERATED_ESCAPE}|{LINE_BREAK}", text):
            is_quoted = r"\"" in text and re.fullmatch(r'"(?:[^"\\]|\\.)*"', text)
            text = re.sub(escapes, _decode_escape, text[1:-1] if is_quoted else text)
    return repair_surrogates(re.sub(ENTITY, _decode_entity, text)).strip()


def _decode_escape(match: re.Match) -> str:
    escape = match[0]
    if escape[1] == "u":
        return chr(int(escape[2:], 16))
    if escape[1] == "x":
        return bytes.fromhex(escape.replace(r"\x", "")).decode(errors="replace")
    return {"n": "\n", "r": "\r", "t": "\t", '"': '"', "'": "'"}.get(escape[-1], escape)


def _decode_entity(match: re.Match) -> str:
    is_known = match[1].startswith("#") or match[1] in html5
    return html.unescape("&" + match[1]) if is_known else "&" + match[1]


def _transcode_bytes(raw: bytes, encoding: str, errors: str) -> bytes:
    output = io.BytesIO()
    try:
        for text in codecs.iterdecode(_split_blocks(raw), encoding, errors):
            output.write(text.encode())
    except UnicodeDecodeError as error:
        output.write(error.object[: error.start].decode(encoding, "replace").encode())
        lines = (output.getvalue() + REPLACEMENT).splitlines()
        location = f"line {len(lines):,}, at {lines[-1].decode()[-30:]!r}"
        if encoding != "utf-8":
            raise AmbiguousInputError(
                f"It cannot be decoded with encoding={encoding!r}: {location}.",
                ("To detect the encoding", {"encoding": None}),
            ) from None
        raise AmbiguousInputError(
            f"It is UTF-8, but damaged on {location}. Repair that, or add encoding='utf-8'.",
            ("To read every row, with \ufffd for the invalid bytes", {"encoding": "utf-8"}),
        ) from None
    return output.getvalue()


def _is_damaged_utf8(raw: bytes) -> bool:
    """One invalid byte makes chardet rule out UTF-8, yet other encodings seldom form it by chance.

    What they do form is a single letter of a non-Latin alphabet, so those are not counted.
    """
    starts = [i for i in range(0, len(raw), 4096) if not raw[i : i + 4096].isascii()]
    sample = b" ".join(raw[start : start + 4096] for start in starts[:: len(starts) // 100 + 1])
    runs = re.findall(rb"[\x80-\xff]+", sample)
    candidates = [run for run in runs if len(run) > 2 or (len(run) == 2 and run < b"\xc6")]
    return sum(len(run) for run in candidates if is_valid_utf8(run)) > sum(map(len, runs)) / 5


def _split_blocks(raw: bytes) -> Iterator[bytes]:
    return (raw[start : start + BLOCK_SIZE] for start in range(0, len(raw), BLOCK_SIZE))
