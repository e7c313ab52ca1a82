import pytest
import torch
import transformers
from tokenizers import Tokenizer

import emolens


@pytest.fixture(scope="session")
def tiny_hub_model(tmp_path_factory):
    """Makes a real, randomly initialised Hugging Face model folder."""

    def make(kind="bert", auto_class="AutoModel", **options):
        folder = tmp_path_factory.mktemp(kind)
        vocabulary = Tokenizer.from_file(str(emolens.load("fast").folder / "tokenizer.json"))
        tokenizer = transformers.PreTrainedTokenizerFast(
            tokenizer_object=vocabulary, pad_token="[PAD]"
        )
        sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
        config = transformers.AutoConfig.for_model(
            kind,
            vocab_size=len(tokenizer),
            intermediate_size=64,
            initializer_range=0.2,
            **sizes,
            **options,
        )
        torch.manual_seed(0)
        getattr(transformers, auto_class).from_config(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return make
