"""Starts a small encoder from a pretrained BERT, such as MiniLM, and gives it emoji."""

import unicodedata
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from emolens.errors import InputError
from emolens.runtime.featurisers.informal import InformalFeaturiser
from emolens.text.normalise import EMPHASIS
from emolens.training.encoders.convolution import ConvolutionEncoder, ConvolutionShape
from emolens.training.encoders.hub import load_hub_encoder
from emolens.training.encoders.transformer import TransformerEncoder, TransformerShape

_EMOJI_BLOCKS = [
    (0x2600, 0x27BF),
    (0x2B50, 0x2B55),
    (0x1F300, 0x1F64F),
    (0x1F680, 0x1F6C5),
    (0x1F90C, 0x1F9FF),
    (0x1FA70, 0x1FAF8),
]
_LAYER_PARTS = {
    "merge": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
}


def transformer_from_bert(
    source: str, layers: int
) -> tuple[TransformerEncoder, InformalFeaturiser]:
    """The first `layers` layers of `source`."""
    bert, words, featuriser = _load(source)
    config, weights = bert.config, bert.state_dict()
    shape = TransformerShape(
        vocabulary=len(words),
        width=config.hidden_size,
        positions=config.max_position_embeddings,
        layers=min(layers, config.num_hidden_layers),
        heads=config.num_attention_heads,
        head_width=config.hidden_size // config.num_attention_heads,
        feed_forward=config.intermediate_size,
    )
    state = {
        "words.weight": words,
        "positions.weight": weights["embeddings.position_embeddings.weight"]
        + weights["embeddings.token_type_embeddings.weight"][0],
    }
    for kind in ("weight", "bias"):
        state[f"norm.{kind}"] = weights[f"embeddings.LayerNorm.{kind}"]
        for index in range(shape.layers):
            ours, theirs = f"layers.{index}", f"encoder.layer.{index}"
            state[f"{ours}.query_key_value.{kind}"] = torch.cat(
                [weights[f"{theirs}.attention.self.{p}.{kind}"] for p in ("query", "key", "value")]
            )
            for part, their_part in _LAYER_PARTS.items():
                state[f"{ours}.{part}.{kind}"] = weights[f"{theirs}.{their_part}.{kind}"]
    encoder = shape.build()
    encoder.load_state_dict(state)
    return encoder, featuriser


def convolution_from_bert(
    source: str, layers: int, width: int
) -> tuple[ConvolutionEncoder, InformalFeaturiser]:
    """New layers over the first `width` principal components of the embeddings of `source`."""
    _, words, featuriser = _load(source)
    centred = words - words.mean(0)
    reduced = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -width:]
    encoder = ConvolutionShape(vocabulary=len(words), width=reduced.shape[1], layers=layers).build()
    encoder.words.weight.data = reduced / reduced.std() / 2
    return encoder, featuriser


def _load(source: str) -> tuple[Any, Tensor, InformalFeaturiser]:
    encoder, plain = load_hub_encoder(source)
    bert, tokenizer = encoder.model, plain.tokenizer
    if bert.config.model_type != "bert" or tokenizer.token_to_id(EMPHASIS) is None:
        raise InputError(
            f"Only an uncased English BERT can be cut down, and {source} is not one. "
            "Try sentence-transformers/all-MiniLM-L6-v2."
        )
    words = _with_emoji(tokenizer, bert.get_input_embeddings().weight.detach().clone())
    return bert, words, InformalFeaturiser(tokenizer)


def _with_emoji(tokenizer: Tokenizer, words: Tensor) -> Tensor:
    """Add emoji to `tokenizer`, and to `words` as the mean embedding of each one's name."""

    def meaning(name: str) -> Tensor:
        vector = words[tokenizer.encode(name, add_special_tokens=False).ids].mean(0)
        return vector / vector.norm() * typical_size

    typical_size = words.norm(dim=1).median()
    symbols = (chr(code) for first, last in _EMOJI_BLOCKS for code in range(first, last + 1))
    emoji = [
        symbol
        for symbol in symbols
        if unicodedata.category(symbol) == "So" and tokenizer.token_to_id(symbol) is None
    ]
    vectors = [meaning(unicodedata.name(symbol)) for symbol in emoji]
    words[tokenizer.token_to_id(EMPHASIS)] = meaning("really !")
    words = words[: tokenizer.get_vocab_size()]
    tokenizer.add_tokens(emoji)
    return torch.cat([words, torch.stack(vectors)])
