import string

import pytest
import torch
import transformers


@pytest.fixture(scope="session")
def tiny_hub_model(tmp_path_factory, cue_rows):
    """Makes a real, randomly initialised Hugging Face model folder."""
    words = sorted({word for text, _ in cue_rows for word in text.lower().split()})
    letters = [prefix + letter for letter in string.ascii_lowercase for prefix in ("", "##")]
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "[unused0]"]
    tokens = dict.fromkeys([*specials, *words, *letters, *string.punctuation])
    tokenizer = transformers.BertTokenizer({token: index for index, token in enumerate(tokens)})

    def make(kind="bert", auto_class="AutoModel", **options):
        folder = tmp_path_factory.mktemp(kind)
        sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
        sizes |= {
            "vocab_size": len(tokenizer),
            "intermediate_size": 64,
            "max_position_embeddings": 400,
        }
        config = transformers.AutoConfig.for_model(
            kind, initializer_range=0.2, bos_token_id=None, eos_token_id=4, **sizes, **options
        )
        torch.manual_seed(0)
        getattr(transformers, auto_class).from_config(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return make
