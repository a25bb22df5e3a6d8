"""Vectorized tokenization: from texts to token ids, without a Python loop over occurrences.

A corpus has few distinct words and many occurrences. So NumPy and Arrow split the raw bytes into
chunks and deduplicate them, and the token pattern runs once per distinct chunk. Here is
"A good, good FILM" passing through:

1. `_split_chunks` splits where no word can continue, and dictionary-encodes the chunks. It trims
   them and lower-cases A to Z, so that few distinct ones remain.

   >>> block = _split_chunks(convert_to_arrow(["A good, good FILM"]), keep_punctuation=False)
   >>> block.chunks.to_pylist(), block.chunk_ids.to_pylist()
   (['a', 'good', '', 'film'], [0, 1, 2, 1, 3])

2. `_tokenize_chunks` finds the tokens of each chunk: none, one or several.

   >>> words, ids_by_chunk = _tokenize_chunks(block.chunks, WORD_PATTERN, unify_letters=True)
   >>> words, ids_by_chunk.to_pylist()
   (['a', 'good', 'film'], [[0], [1], [], [2]])

3. `_expand_token_ids` replaces each chunk by its token ids, and counts the tokens of each text.

   >>> ids, lengths = _expand_token_ids(block, ids_by_chunk)
   >>> ids.tolist(), lengths.tolist()
   ([0, 1, 1, 2], [4])

These ids are the column indices of the text's row in the count matrix: see counts.py.
"""

import string
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from math import ceil
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..progress import progress
from ..threads import MEMORY_POOL, map_in_threads
from ..validation import Texts, convert_to_arrow, copy_texts
from .tokens import Tokens
from .words import TOKEN_PATTERN, UNSPACED, WORD_PATTERN, compile_pattern, normalize_text

MIN_BLOCK_SIZE, MAX_BLOCK_SIZE = 200_000, 2_000_000  # characters per thread task
SAMPLE_SIZE = 8
# A chunk starts at each whitespace byte (up to " ") and at each punctuation byte up to "/". When
# punctuation is kept, only at whitespace: "didn't" and ":)" must stay in one chunk.
TRIM_OPTIONS = {
    False: pc.TrimOptions(bytes(range(1, ord("!"))) + string.punctuation.replace("_", "").encode()),
    True: pc.TrimOptions(string.whitespace),
}


class _Block(NamedTuple):
    """Text `i` consists of the `chunks` at `chunk_ids[offsets[i]:offsets[i + 1]]`."""

    chunks: pa.Array
    chunk_ids: pa.Array
    offsets: np.ndarray


def tokenize_texts(
    texts: Texts, keep_punctuation: bool = False, unify_letters: bool = True, ignore: str = ""
) -> Tokens:
    """Return the normalized words of each text, with `keep_punctuation` also its symbols.

    Matches of the RE2 pattern `ignore` are removed first.
    """
    column = copy_texts(texts)
    pattern = TOKEN_PATTERN if keep_punctuation else WORD_PATTERN

    def read_block(rows: slice) -> pa.Array:
        strings = convert_to_arrow(column[rows])
        if ignore:
            return pc.replace_substring_regex(strings, ignore, " ", memory_pool=MEMORY_POOL)
        return strings

    if len(column) == 1:  # one text has nothing to deduplicate: it is its own chunk
        chunk = read_block(slice(1))[0].as_py().replace("\n", " ")
        return Tokens.from_list(_match_tokens([chunk], pattern, unify_letters)[:-1])

    def split_block(rows: slice) -> _Block:
        return _split_chunks(read_block(rows), keep_punctuation)

    slices = _slice_blocks(column)
    with progress("Tokenizing", total=len(slices)) as bar:
        blocks = map_in_threads(split_block, slices, bar.update)
    chunks = pa.chunked_array([block.chunks for block in blocks]).combine_chunks(MEMORY_POOL)
    words, ids_by_chunk = _tokenize_chunks(chunks, pattern, unify_letters)
    del chunks
    bounds = [0, *accumulate(len(block.chunks) for block in blocks)]

    def expand_block(index: int) -> tuple[np.ndarray, np.ndarray]:
        block, blocks[index] = blocks[index], None  # frees each block after use
        return _expand_token_ids(block, ids_by_chunk[bounds[index] : bounds[index + 1]])

    ids, lengths = zip(*map_in_threads(expand_block, range(len(blocks))), strict=True)
    return Tokens(words, np.concatenate(ids), np.concatenate([[0], *lengths]).cumsum())


def _slice_blocks(texts: Sequence[str]) -> list[slice]:
    """Return the row ranges of the thread tasks, sized by the lengths of a sample of `texts`."""
    if len(texts) < SAMPLE_SIZE:
        return [slice(None)]
    sample = [str(texts[index * len(texts) // SAMPLE_SIZE]) for index in range(SAMPLE_SIZE)]
    character_count = sum(map(len, sample)) * len(texts) // SAMPLE_SIZE
    block_count = max(
        character_count // MAX_BLOCK_SIZE + 1, min(2, character_count // MIN_BLOCK_SIZE)
    )
    row_count = ceil(len(texts) / block_count)
    return [slice(start, start + row_count) for start in range(0, len(texts), row_count)]


def _split_chunks(texts: pa.Array, keep_punctuation: bool) -> _Block:
    data, text_offsets = get_utf8_bytes(texts)
    is_start = np.empty(len(data) + 1, bool)
    np.less_equal(data, ord(" " if keep_punctuation else "/"), out=is_start[:-1])
    is_start[text_offsets] = True
    is_start[_find_unspaced_characters(data)] = True
    starts = is_start.nonzero()[0]
    buffers = pa.py_buffer(starts), pa.py_buffer(data)
    chunks = pa.LargeStringArray.from_buffers(len(starts) - 1, *buffers)
    encoded = pc.dictionary_encode(chunks, memory_pool=MEMORY_POOL)
    trimmed = pc.ascii_trim(
        encoded.dictionary, options=TRIM_OPTIONS[keep_punctuation], memory_pool=MEMORY_POOL
    )
    return _Block(
        pc.ascii_lower(trimmed, memory_pool=MEMORY_POOL),
        encoded.indices,
        starts.searchsorted(text_offsets),
    )


def get_utf8_bytes(strings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Return the concatenated bytes of `strings`, and the offset of each text in them."""
    _, offset_buffer, data = strings.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[strings.offset :][: len(strings) + 1]
    return np.frombuffer(data, np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0]


def _find_unspaced_characters(data: np.ndarray) -> np.ndarray:
    """Return the byte offsets of Chinese, Thai and similar characters, which each start a chunk."""
    offsets = np.flatnonzero(data >= 0xE0)  # the first of three or four bytes in UTF-8
    first, second, third = (data[i:].take(offsets).astype(np.int32) for i in range(3))
    code_points = (first & 0x1F) << 12 | (second & 0x3F) << 6 | third & 0x3F
    # The table is slow to build, and has nothing below Thai, nor punctuation such as curly quotes.
    if code_points.max(where=first != 0xE2, initial=0) < ord("\u0e00"):
        return offsets[:0]
    return offsets[_build_grapheme_start_table().take(code_points)]


@cache
def _build_grapheme_start_table() -> np.ndarray:
    """Return, by code point, whether it is an unspaced letter that always starts a grapheme."""
    continuing = r"\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=L}\p{GCB=V}\p{GCB=T}"
    characters = np.arange(2**16, dtype="<u4").tobytes().decode("utf-32-le", "replace")
    table = np.zeros(2**17, bool)  # the upper half is for the first bytes of 4-byte characters
    for run in compile_pattern(rf"[{UNSPACED}--[{continuing}]]+").finditer(characters):
        table[run.start() : run.end()] = True
    return table


def _tokenize_chunks(
    chunks: pa.Array, pattern: str, unify_letters: bool
) -> tuple[list[str], pa.ListArray]:
    """Return the distinct tokens in order of appearance, and the token ids of each chunk.

    A chunk of ASCII letters and digits is a token already. The pattern runs on the other chunks.
    """
    is_token = pc.ascii_is_alnum(chunks)
    others = pc.filter(chunks, pc.invert(is_token), memory_pool=MEMORY_POOL)
    others = pc.dictionary_encode(others, memory_pool=MEMORY_POOL)
    matches = convert_to_arrow(_match_tokens(others.dictionary.to_pylist(), pattern, unify_letters))
    is_newline = pc.starts_with(matches, "\n").to_numpy(zero_copy_only=False)
    match_stops = is_newline.nonzero()[0]
    match_counts = np.diff(match_stops, prepend=-1) - 1

    # Each chunk's tokens are a range in the concatenation of `chunks` and `matches`.
    counts, stops = np.ones(len(chunks), np.int32), np.arange(1, len(chunks) + 1, dtype="i4")
    is_other, other_ids = ~is_token.to_numpy(zero_copy_only=False), others.indices.to_numpy()
    counts[is_other] = match_counts[other_ids]
    stops[is_other] = len(chunks) + match_stops[other_ids]
    offsets = np.zeros(len(chunks) + 1, np.int32)
    counts.cumsum(out=offsets[1:])
    positions = np.arange(offsets[-1], dtype="i4") + (stops - offsets[1:]).repeat(counts)
    candidates = pa.concat_arrays([chunks, matches], MEMORY_POOL)
    tokens = pc.take(candidates, positions, memory_pool=MEMORY_POOL)
    encoded = pc.dictionary_encode(tokens, memory_pool=MEMORY_POOL)
    words = encoded.dictionary.to_pylist()
    return words, pa.ListArray.from_arrays(offsets, encoded.indices)


def _match_tokens(chunks: list[str], pattern: str, unify_letters: bool) -> list[str]:
    """Return the normalized tokens of all `chunks`, with a newline after those of each."""
    text = normalize_text("\n".join([*chunks, ""]), unify_letters)
    return compile_pattern(pattern).findall(text, concurrent=False)  # no GIL release per match


def _expand_token_ids(block: _Block, ids_by_chunk: pa.ListArray) -> tuple[np.ndarray, np.ndarray]:
    ids = pc.take(ids_by_chunk, block.chunk_ids, memory_pool=MEMORY_POOL)
    offsets = ids.offsets.to_numpy()[block.offsets]
    return ids.values.to_numpy(), offsets[1:] - offsets[:-1]
