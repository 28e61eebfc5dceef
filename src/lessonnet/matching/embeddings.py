"""The one seam for embeddings, which measure how near two texts are in meaning.

They need the `semantic` extra, so whoever uses them must work without them too.
"""

from functools import cache
from typing import Protocol

from lessonnet.errors import UsageError


class Embedder(Protocol):
    def embed(self, text: str) -> bytes:
        """Return a text's embedding: a vector of length 1, packed as 32-bit floats."""


@cache
def load_embedder(folder: str) -> Embedder:
    """Load the model in a folder, once in the life of a process."""
    try:
        from lessonnet.matching.onnx_embedder import OnnxEmbedder
    except ImportError:
        raise UsageError("`recall.semantic` is set; install lessonnet[semantic]") from None
    return OnnxEmbedder(folder)


def cosine(one: bytes, other: bytes) -> float:
    """Return how near two embeddings of the same model are, from -1 to 1."""
    import numpy

    return float(numpy.frombuffer(one, numpy.float32) @ numpy.frombuffer(other, numpy.float32))
