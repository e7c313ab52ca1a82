"""Any Hugging Face encoder, by its hub id or folder."""

from typing import Any

import torch
from torch import Tensor

from emolens.errors import ModelError
from emolens.runtime.featurisers.tokenizer import TokenizerFeaturiser
from emolens.training.encoders.base import Encoder, gated

_MOST_TOKENS = 8192
_LARGEST_GRAPH = 2_100_000_000  # bytes


class HubEncoder(Encoder):
    def __init__(self, model: Any, max_tokens: int) -> None:
        super().__init__()
        self.model, self.max_tokens = model, max_tokens
        self.width = model.config.hidden_size
        # Narrow encoders bear, and need, larger steps.
        self.learning_rate = 1e-4 if self.width <= 384 else 3e-5 if self.width <= 768 else 1e-5

    def forward(
        self, ids: Tensor, mask: Tensor | None = None, gate: Tensor | None = None
    ) -> Tensor:
        if gate is None:
            return self.model(input_ids=ids.long(), attention_mask=mask)[0]
        embeddings = gated(self.model.get_input_embeddings()(ids), gate)
        return self.model(inputs_embeds=embeddings, attention_mask=mask)[0]


def load_hub_encoder(source: str) -> tuple[HubEncoder, TokenizerFeaturiser]:
    model, featuriser, max_tokens, _ = load_pretrained("AutoModel", source)
    if model.config.is_encoder_decoder:
        model = model.get_encoder()
    return HubEncoder(model, max_tokens), featuriser


def load_pretrained(auto_class: str, source: str) -> tuple[Any, TokenizerFeaturiser, int, set[str]]:
    """A transformers model, its featuriser, its longest input, and the weights it lacked."""
    import transformers

    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        model, loading = getattr(transformers, auto_class).from_pretrained(
            source, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
        )
        featuriser = TokenizerFeaturiser(tokenizer.backend_tokenizer)
    except Exception as error:  # the hub, its client and the loaders share no narrower base
        cause = str(error).strip().splitlines()[0]
        raise ModelError(
            f"Expected a Hugging Face model id or folder, but {source!r} cannot be loaded "
            f"({cause}). Check its spelling and your connection, or give a local folder."
        ) from error
    if 4 * model.num_parameters() > _LARGEST_GRAPH:
        raise ModelError(
            f"An ONNX graph holds 2 GB, and {source} is larger. Choose a smaller model."
        )
    # XLNet says -1 for "no limit".
    positions = max(0, getattr(model.config, "max_position_embeddings", None) or 0) or _MOST_TOKENS
    # RoBERTa and its kin number positions from just past the padding id.
    reserved = getattr(getattr(model.base_model, "embeddings", None), "padding_idx", None)
    usable = positions - (0 if reserved is None else reserved + 1)
    max_tokens = min(tokenizer.model_max_length, usable, _MOST_TOKENS)
    return model, featuriser, max_tokens, set(loading["missing_keys"])
