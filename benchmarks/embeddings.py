"""Sentence embeddings by all-MiniLM-L6-v2, which is downloaded from Hugging Face on first use."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

MODEL = "Xenova/all-MiniLM-L6-v2"
CACHE = Path(__file__).parents[1] / "build" / "embeddings"
MAX_TOKENS = 256
BATCH = 32


def embeddings(texts: Sequence[str]) -> np.ndarray:
    """A unit vector for each text. The same texts are embedded once, and then read from disk."""
    file = CACHE / f"{hashlib.sha256(json.dumps([MODEL, *texts]).encode()).hexdigest()[:16]}.npy"
    if not file.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        np.save(file, _embedded(texts))
    return np.load(file)


def _embedded(texts: Sequence[str]) -> np.ndarray:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Padding, Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.truncation, tokenizer.padding = Truncation(max_length=MAX_TOKENS), Padding()
    encoder = tokenizer.compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    # Texts of like length need little padding.
    order = np.argsort([len(text) for text in texts], kind="stable")
    sums = []
    for start in range(0, len(texts), BATCH):
        encoded = encoder.encode_batch([texts[at] for at in order[start : start + BATCH]])
        ids = np.array([each.ids for each in encoded], np.int64)
        mask = np.array([each.attention_mask for each in encoded], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        sums.append((model.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1))
    vectors = np.concatenate(sums)[np.argsort(order)].astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
