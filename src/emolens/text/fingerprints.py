"""Identity of texts for leak checks: case, spacing and punctuation make no difference."""

import hashlib
import re
import string
import unicodedata
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

_IGNORED = re.compile(
    f"[\\s{re.escape(string.punctuation)}¡«·»¿।॥،؟\u200b-\u205e\u3001-\u3003\u3008-\u3011]+"
)


def canonical(text: str) -> str:
    """The form in which two texts are duplicates. Emoji count; so does punctuation alone."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return _IGNORED.sub("", folded) or "".join(folded.split())


def fingerprints(texts: Iterable[str]) -> NDArray[np.uint64]:
    """A 64-bit hash of each text's canonical form."""
    digests = b"".join(
        hashlib.blake2b(canonical(text).encode(errors="replace"), digest_size=8).digest()
        for text in texts
    )
    return np.frombuffer(digests, dtype="<u8")
