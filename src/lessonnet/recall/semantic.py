"""The `semantic` extra: how near a text is to each lesson in meaning, by MiniLM through ONNX."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from lessonnet.errors import UsageError
from lessonnet.recall.search import SHORTLIST
from lessonnet.recall.store import Catalogue

MAX_TOKENS = 256
_WEIGHT, _UNRELATED = 1.25, 0.13


def embed(folder: str, text: str) -> bytes:
    numpy, tokenizer, session = _model(folder)
    ids = numpy.array([tokenizer.encode(text[: 8 * MAX_TOKENS]).ids], dtype=numpy.int64)
    inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    vector = session.run(None, inputs)[0][0].mean(axis=0)
    return bytes((vector / numpy.linalg.norm(vector)).astype(numpy.float32))


def bonuses(catalogue: Catalogue, text: str, found: Sequence[int]) -> dict[int, float]:
    """What to add to the scores of the `found` lessons, and of the nearest others."""
    folder = catalogue.state["semantic"]
    numpy = _model(folder)[0]
    asked = numpy.frombuffer(embed(folder, text), numpy.float32)
    bonus = {
        lesson: _WEIGHT * (float(numpy.frombuffer(vector, numpy.float32) @ asked) - _UNRELATED)
        for lesson, vector in catalogue.db.execute("SELECT id, vector FROM vectors")
    }
    nearest = sorted(bonus, key=bonus.__getitem__, reverse=True)[:SHORTLIST]
    return {lesson: bonus[lesson] for lesson in (*found, *nearest)}


@cache
def _model(folder: str) -> tuple[Any, Any, Any]:
    try:
        numpy, runtime, tokenizers = map(import_module, ("numpy", "onnxruntime", "tokenizers"))
    except ImportError:
        raise UsageError("`recall.semantic` is set; install lessonnet[semantic]") from None
    files = Path(folder, "tokenizer.json"), Path(folder, "onnx", "model.onnx")
    for file in files:
        if not file.is_file():
            raise UsageError(f"{file} is missing; set `recall.semantic` to a model's folder")
    tokenizer = tokenizers.Tokenizer.from_file(str(files[0]))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return numpy, tokenizer, runtime.InferenceSession(files[1])
