"""Identity of texts for leak checks: case, spacing and punctuation make no difference."""

import hashlib
import re
import string
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from emolens.text.cells import compatible

_SMILE = re.compile(r"[:;=]-?[)\]]")
_FROWN = re.compile(r"[:;=]['’-]?[(\[]|:-?/(?!/)")
_IGNORED = re.compile(
    f"[\\s{re.escape(string.punctuation)}¡«·»¿।॥،؟\u200b-\u205e\u3001-\u3003\u3008-\u3011]+"
)


def canonical(text: str) -> str:
    """The form in which two texts are duplicates. Faces count; so does punctuation alone."""
    folded = compatible(text).casefold()
    folded = _FROWN.sub("🙁", _SMILE.sub("🙂", folded))
    return _IGNORED.sub("", folded) or "".join(folded.split())


def fingerprints(texts: Iterable[str]) -> NDArray[np.uint64]:
    """A 64-bit hash of each text's canonical form."""
    digests = b"".join(
        hashlib.blake2b(canonical(text).encode(errors="replace"), digest_size=8).digest()
        for text in texts
    )
    return np.frombuffer(digests, dtype="<u8")
