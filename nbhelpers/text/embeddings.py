"""Sentence embeddings from a frozen, pretrained sentence-transformers model."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from hashlib import file_digest, sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
lazy import huggingface_hub
lazy import sentence_transformers
lazy import torch

from ..bundled import ENCODER_NAME, ENCODER_REVISION, load_embeddings
from ..progress import progress
from ..validation import Texts, convert_to_arrow, copy_texts

MAX_CACHED_TEXTS = 50_000  # per encoder, in memory only
TOKENS_PER_BATCH = 2048
MODEL_SUFFIXES = ".json", ".safetensors", ".bin", ".md"  # the files that a digest covers
DIGEST_PREFIX = "sha256:"  # marks the revision of a directory


@dataclass(frozen=True)
class Encoder:
    """A model's name or directory, and its Hub commit or the digest of its files."""

    name: str
    revision: str

    def embed(self, texts: Texts) -> np.ndarray:
        """Return one unit vector per text, encoding each new distinct text once."""
        strings = convert_to_arrow(copy_texts(texts)).to_pylist()
        cached = _get_cache(self)
        missing = [text for text in dict.fromkeys(strings or [""]) if text not in cached]
        encoded = dict(_encode_texts(self, missing)) if missing else {}
        if len(cached) + len(encoded) <= MAX_CACHED_TEXTS:
            cached |= {text: vector.copy() for text, vector in encoded.items()}
        vectors = [encoded[text] if text in encoded else cached[text] for text in strings or [""]]
        return np.array(vectors, np.float32)[: len(strings)]


def embed_texts(texts: Texts, encoder: str | os.PathLike = ENCODER_NAME) -> np.ndarray:
    """Return a sentence embedding of each text: a vector that is close for similar meanings.

    It needs the optional sentence-transformers package, except for the bundled reviews with the
    default encoder, whose embeddings are included. A GPU is used if there is one.

    Parameters
    ----------
    texts : str or sequence of str
        The encoder reads each up to its length limit (512 tokens for the default), and ignores the
        rest. A prompt is prepended if the encoder's configuration or model card requires one.
    encoder : str or path, default "intfloat/e5-small-v2"
        A sentence-transformers model, by Hugging Face name or directory. It is downloaded on first
        use. Models that contain their own code are refused.

    Returns
    -------
    array
        One unit vector per text. Embeddings are cached in memory, and never written to disk.

    Examples
    --------
    >>> from nbhelpers import embed_texts, load_reviews
    >>> embed_texts(load_reviews("yelp").text).shape
    (1000, 384)
    """
    return resolve_encoder(encoder).embed(texts)


def resolve_encoder(name: str | os.PathLike) -> Encoder:
    """Return the encoder `name` at its current revision, or at the bundled embeddings' revision."""
    directory = Path(name).expanduser()
    if directory.is_dir():
        return Encoder(os.fspath(name), _compute_directory_digest(directory))
    if name == ENCODER_NAME:
        return Encoder(ENCODER_NAME, ENCODER_REVISION)
    if not isinstance(name, str):
        raise FileNotFoundError(f"encoder={os.fspath(name)!r} is not a directory.")
    return _resolve_hub_model(name if "/" in name else f"sentence-transformers/{name}")


@cache
def _resolve_hub_model(name: str) -> Encoder:
    _require_extra(name)
    try:
        path = huggingface_hub.hf_hub_download(name, "config.json")
    except (OSError, ValueError, huggingface_hub.errors.EntryNotFoundError) as error:
        raise ValueError(
            f"encoder={name!r} is neither a directory nor a model that can be downloaded from "
            f"Hugging Face ({type(error).__name__}). Check its name and the network connection."
        ) from error
    return Encoder(name, Path(path).parent.name)  # the cache names a snapshot by its commit


def _compute_directory_digest(directory: Path) -> str:
    digest = sha256()
    for path in sorted(directory.rglob("*"), key=Path.as_posix):
        is_hidden = any(part.startswith(".") for part in path.relative_to(directory).parts)
        if path.suffix in MODEL_SUFFIXES and not is_hidden:
            digest.update(_compute_file_digest(path.resolve(), path.stat().st_mtime_ns))
    return DIGEST_PREFIX + digest.hexdigest()


@cache
def _compute_file_digest(path: Path, modification_time: int) -> bytes:
    with path.open("rb") as file:
        return file_digest(file, "sha256").digest()


@lru_cache(maxsize=2)
def _get_cache(encoder: Encoder) -> dict[str, np.ndarray]:
    return load_embeddings() if encoder == Encoder(ENCODER_NAME, ENCODER_REVISION) else {}


def _encode_texts(encoder: Encoder, texts: list[str]) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each text with its embedding. Batches have texts of equal token count: less padding."""
    model, prompt = _load_model(encoder)
    lengths = np.array([_count_tokens(model, text) for text in texts])
    order, start = np.argsort(-lengths, kind="stable"), 0
    with progress("Encoding", total=len(texts)) as bar:
        while start < len(texts):
            batch_size = max(1, TOKENS_PER_BATCH // int(lengths[order[start]]))
            batch = [texts[index] for index in order[start : start + batch_size]]
            vectors = model.encode(
                batch, prompt=prompt, batch_size=len(batch), show_progress_bar=False
            ).astype(np.float32)
            yield from zip(batch, vectors / np.linalg.norm(vectors, axis=1)[:, None], strict=True)
            start += len(batch)
            bar.update(len(batch))


def _count_tokens(model: Any, text: str) -> int:
    if not callable(model.tokenizer):  # static embedding models do not pad
        return 1
    encoded = model.tokenizer(text, truncation=True, max_length=model.max_seq_length)
    return max(1, len(encoded["input_ids"]))


@lru_cache(maxsize=1)
def _load_model(encoder: Encoder) -> tuple[Any, str | None]:
    """Return the model, on a GPU or in bfloat16 where the hardware has either, and its prompt."""
    _require_extra(encoder.name)
    directory = Path(encoder.name).expanduser()
    is_local = encoder.revision.startswith(DIGEST_PREFIX) or directory.is_dir()
    if is_local and _compute_directory_digest(directory) != encoder.revision:
        raise ValueError(
            f"The encoder directory {encoder.name!r} is missing, or has changed since the model "
            f"was fitted. A relative path starts from {Path.cwd()}. Restore the directory, or fit "
            "the model again."
        )
    model = sentence_transformers.SentenceTransformer(
        str(directory) if is_local else encoder.name,
        revision=None if is_local else encoder.revision,
        trust_remote_code=False,
    )
    if model.device.type == "cpu":
        capabilities = torch.cpu.get_capabilities()
        has_bfloat16 = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
        model.to(torch.bfloat16 if has_bfloat16 else torch.float32)
    card = directory / "README.md"
    if not is_local:  # sentence-transformers has just downloaded the card, if there is one
        card = huggingface_hub.try_to_load_from_cache(
            encoder.name, "README.md", revision=encoder.revision
        )
    return model, _choose_prompt(model.prompts, card)


def _choose_prompt(prompts: dict[str, str], card: Any) -> str | None:
    """Return the prompt for classification. None selects the model's default, if it has one."""
    for name, prompt in prompts.items():
        if name.lower() == "classification":
            return prompt
    # The E5 family states its prompt only in the model card.
    has_card = isinstance(card, str | Path) and os.path.isfile(card)
    return (
        "query: "
        if has_card and b'should start with "query: "' in Path(card).read_bytes()
        else None
    )


def _require_extra(name: str) -> None:
    if find_spec("sentence_transformers") is None:
        raise ImportError(
            f"encoder={name!r} needs the sentence-transformers package to encode these texts. In "
            'the clone, run `make encoder` or `pip install ".[encoder]"`, then restart Python.'
        )
