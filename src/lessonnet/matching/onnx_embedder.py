"""An embedder for sentence models in the ONNX format, such as MiniLM."""

from pathlib import Path
from typing import Any

import numpy
from onnxruntime import InferenceSession, SessionOptions
from tokenizers import Tokenizer

from lessonnet.errors import UsageError

MAX_TOKENS = 256
MAX_CHARACTERS = 8 * MAX_TOKENS
"""More would be cut off after tokenizing, so it is not worth tokenizing."""

_MIN_SHARE_IN_WORDS = 0.4


class OnnxEmbedder:
    def __init__(self, tokenizer_file: Path, model_file: Path) -> None:
        options = SessionOptions()
        options.intra_op_num_threads = 1  # on short texts, more only wait for each other
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
            self._session = InferenceSession(model_file, options)
        except Exception as error:  # neither library has a narrower class for a damaged file
            raise UsageError(
                f"cannot load the model in {tokenizer_file.parent}: {error}"
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)

    def embed(self, *passages: str) -> bytes:
        return bytes(_unit(sum(map(self._vector, passages))).astype(numpy.float32))

    def can_read(self, text: str) -> bool:
        """A model spells out a foreign text letter by letter, and finds all such texts alike."""
        tokens = self._tokenizer.encode(text[:MAX_TOKENS], add_special_tokens=False).tokens
        pieces = [piece for token in tokens if (piece := token.lstrip("#\u2581")).isalpha()]
        letters_in_words = sum(len(piece) for piece in pieces if len(piece) > 1)
        return letters_in_words > _MIN_SHARE_IN_WORDS * sum(map(str.isalpha, text[:MAX_TOKENS]))

    def _vector(self, text: str) -> Any:
        """Return the mean of the vectors of a text's tokens, scaled to length 1."""
        tokens = self._tokenizer.encode(text[:MAX_CHARACTERS])
        batch = numpy.array([tokens.ids], dtype=numpy.int64)
        inputs = {
            "input_ids": batch,
            "attention_mask": numpy.ones_like(batch),
            "token_type_ids": numpy.zeros_like(batch),
        }
        hidden_states, *_ = self._session.run(None, inputs)
        [token_vectors] = hidden_states
        return _unit(token_vectors.mean(axis=0))


def _unit(vector: Any) -> Any:
    return vector / numpy.linalg.norm(vector)
