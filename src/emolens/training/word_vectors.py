"""Word2Vec vectors for a vocabulary: trained on its texts, or read from the user's file."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from emolens.errors import InputError, require_extra

WordVectors = Mapping[str, np.ndarray]

_MOST_SUPPLIED = 100_000  # such files list the commonest words first


def trained_vectors(
    documents: Sequence[Sequence[str]], width: int, epochs: int, seed: int
) -> WordVectors:
    """CBOW with a window of five and five negative samples. One worker keeps it repeatable."""
    require_extra("papers", "gensim")
    from gensim.models import Word2Vec

    model = Word2Vec(vector_size=width, window=5, negative=5, min_count=2, workers=1, seed=seed)
    model.build_vocab(documents)
    model.train(documents, total_examples=len(documents), epochs=epochs)
    return dict(zip(model.wv.index_to_key, model.wv.vectors, strict=True))


def supplied_vectors(path: Path) -> WordVectors:
    """The lower-case words of a file in word2vec's format: binary if named .bin, else text."""
    require_extra("papers", "gensim")
    from gensim.models import KeyedVectors

    try:
        # As a full path, the name cannot be taken for an address to fetch.
        source, binary = str(path.expanduser().resolve()), ".bin" in path.suffixes
        read = KeyedVectors.load_word2vec_format(source, binary=binary, limit=_MOST_SUPPLIED)
    except (OSError, ValueError, EOFError) as error:
        raise InputError(
            f"Expected word vectors in word2vec's format, but {path} cannot be read ({error}). "
            "Its first line must give the number of words and their width, as in '400000 300'."
        ) from error
    return {word: read[word] for word in read.index_to_key if word.isalpha() and word.islower()}


def embedding_table(ids: Mapping[str, int], vectors: WordVectors) -> np.ndarray:
    """[words + 1, width], whitened, with zeros for id 0 and for words without a vector.

    Vectors from a small corpus all point nearly the same way. Whitening is a linear map, so it
    loses nothing, and lets the next layer tell them apart in far fewer steps.
    """
    known = [word for word in ids if word in vectors]
    found = np.array([vectors[word] for word in known], float)
    directions, strengths, _ = np.linalg.svd(found - found.mean(axis=0), full_matrices=False)
    directions *= strengths > 1e-6 * strengths[0]
    table = np.zeros((len(ids) + 1, found.shape[1]), np.float32)
    table[[ids[word] for word in known], : directions.shape[1]] = directions * len(known) ** 0.5
    return table
