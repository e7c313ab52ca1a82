"""The tools that emolens is timed against. Their heads are untrained, which costs the same time."""

import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from emolens.runtime.engine import onnxruntime
from emolens.runtime.graph import available_cpus

ROBERTA, DISTILROBERTA = "FacebookAI/roberta-base", "distilbert/distilroberta-base"
LABELS = 28

Scorer = Callable[[Sequence[str]], object]


def classifier_folder(name: str, cache: Path) -> Path:
    """A transformers classifier on the encoder `name`, with its int8 ONNX graphs beside it."""
    folder = cache / name.partition("/")[2]
    if not (folder / "int8-tuned.onnx").exists():
        import torch
        import transformers
        from onnxruntime.quantization import QuantType, quantize_dynamic
        from onnxruntime.transformers.fusion_options import FusionOptions
        from onnxruntime.transformers.optimizer import optimize_model

        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            name, num_labels=LABELS
        )
        model.save_pretrained(folder)
        transformers.AutoTokenizer.from_pretrained(name).save_pretrained(folder)
        ids, names = torch.full((2, 9), 5), ["input_ids", "attention_mask"]
        mask = torch.tensor([[1] * 9, [1] * 5 + [0] * 4])
        graph, axes = (
            str(folder / "float.onnx"),
            {name: {0: "batch", 1: "length"} for name in names},
        )
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                model.eval(),
                (ids, mask),
                graph,
                input_names=names,
                dynamic_axes=axes,
                dynamo=False,
                opset_version=17,
            )
        for stem, fuse_norms in (("int8", True), ("int8-tuned", False)):
            fusions, target = FusionOptions("bert"), folder / f"{stem}.onnx"
            fusions.enable_skip_layer_norm = fuse_norms
            fused = optimize_model(graph, "bert", opt_level=0, optimization_options=fusions)
            fused.save_model_to_file(str(target))
            quantize_dynamic(
                target, target, weight_type=QuantType.QInt8, extra_options={"DefaultTensorType": 1}
            )
        Path(graph).unlink()
    return folder


def pipelines(folder: Path) -> tuple[Scorer, Scorer]:
    """The transformers pipeline as it comes, and on batches sorted by length."""
    import transformers

    pipeline = transformers.pipeline("text-classification", str(folder), top_k=None, device="cpu")
    return lambda texts: pipeline(list(texts)), lambda texts: pipeline(
        sorted(texts, key=len), batch_size=32
    )


def int8(folder: Path, *, one_batch_a_core: bool, batch_tokens: int, tuned: bool = False) -> Scorer:
    """ONNX Runtime on length-sorted batches, with all cores on each batch or one on each.

    If `tuned`, it does without SkipLayerNormalization, which is slower than the steps it fuses.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1 if one_batch_a_core else available_cpus()
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(
        folder / ("int8-tuned.onnx" if tuned else "int8.onnx"),
        options,
        disabled_optimizers=["SkipLayerNormFusion"] if tuned else [],
    )
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    workers = ThreadPoolExecutor(available_cpus() if one_batch_a_core else 1)

    def run(batch: list[list[int]]) -> np.ndarray:
        ids = np.array([row + [1] * (len(batch[0]) - len(row)) for row in batch])
        return session.run(None, {"input_ids": ids, "attention_mask": (ids != 1).astype(np.int64)})[
            0
        ]

    def score(texts: Sequence[str]) -> list[np.ndarray]:
        rows = sorted(
            (each.ids[:512] for each in tokenizer.encode_batch_fast(list(texts))),
            key=len,
            reverse=True,
        )
        batches = []
        while rows:
            size = max(1, batch_tokens // len(rows[0]))
            batches.append(rows[:size])
            del rows[:size]
        return list(map(run, batches) if len(batches) == 1 else workers.map(run, batches))

    return score


def fasttext_model(data: Path, cache: Path) -> Scorer:
    """fastText with word pairs, trained on GoEmotions."""
    import fasttext

    lines = (data / "goemotions" / "train.tsv").read_text("utf-8").split("\n")
    rows = [line.split("\t") for line in lines if line]
    examples = [
        "".join(f"__label__{n} " for n in ids.split(",")) + text.lower() for text, ids, _ in rows
    ]
    (cache / "fasttext.txt").write_text("\n".join(examples), "utf-8")
    model = fasttext.train_supervised(
        str(cache / "fasttext.txt"), loss="ova", wordNgrams=2, bucket=200_000, thread=1, verbose=0
    )
    return lambda texts: model.predict(
        [text.lower().replace("\n", " ") for text in texts], k=LABELS
    )
