"""Regenerate embeddings.npz from the bundled reviews: `make embeddings`."""

import numpy as np
from sentence_transformers import SentenceTransformer

from nbhelpers import bundled

if __name__ == "__main__":
    model = SentenceTransformer(bundled.ENCODER_NAME, revision=bundled.ENCODER_REVISION)
    texts = bundled.list_bundled_texts()
    vectors = model.encode(
        texts, prompt="query: ", normalize_embeddings=True, show_progress_bar=True
    )
    # One byte per value, over the range of its dimension.
    minimum, step = vectors.min(axis=0), np.ptp(vectors, axis=0) / 255
    levels = ((vectors - minimum) / step).round().astype(np.uint8)
    np.savez_compressed(bundled.EMBEDDINGS_FILE, levels=levels, minimum=minimum, step=step)
