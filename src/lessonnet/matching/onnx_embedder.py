"""An embedder for sentence models in the ONNX format, such as MiniLM."""

from pathlib import Path

import numpy
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

from lessonnet.errors import UsageError

MAX_TOKENS = 256
MAX_CHARACTERS = 8 * MAX_TOKENS
"""More would be cut off after tokenizing, so it is not worth tokenizing."""


class OnnxEmbedder:
    def __init__(self, folder: str) -> None:
        tokenizer_file = Path(folder, "tokenizer.json")
        model_file = Path(folder, "onnx", "model.onnx")
        for file in (tokenizer_file, model_file):
            if not file.is_file():
                raise UsageError(f"{file} is missing; set `recall.semantic` to a model's folder")
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._session = InferenceSession(model_file)

    def embed(self, text: str) -> bytes:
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
        mean = token_vectors.mean(axis=0)
        return bytes((mean / numpy.linalg.norm(mean)).astype(numpy.float32))
