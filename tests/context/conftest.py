import numpy as np
import pandas as pd
import pytest

import emolens

OPENINGS = {"glad": "what a lovely day", "cross": "this is so awful", "calm": "the bus is here"}


def dialogues(count, seed):
    """Two people state their moods, then say things that only those moods can label."""
    random = np.random.default_rng(seed)
    rows = []
    for thread in range(count):
        moods = random.choice(list(OPENINGS), 2)
        for turn in range(4):
            mood = moods[turn % 2]
            words = OPENINGS[mood] if turn < 2 else "same as before"
            text = f"{words} {random.integers(10**6)}"
            rows.append((f"t{thread}", f"p{turn % 2}", turn, text, mood))
    return pd.DataFrame(rows, columns=["Dialogue_ID", "Speaker", "turn", "text", "label"])


@pytest.fixture(scope="session")
def unseen():
    return dialogues(20, seed=1)


@pytest.fixture(scope="session")
def train_rgc(tmp_path_factory):
    def train(data=None, *, epochs=5, balance=None, columns=None, **settings):
        config = {
            "architecture": "rgc",
            "settings": {"encoder": "lstm", "width": 16, "dropout": 0.0} | settings,
            "schedule": {
                "epochs": epochs,
                "batch_size": 32,
                "learning_rate": 5e-3,
                "head_learning_rate": 3e-2,
            },
            "balance": balance,
        }
        data = dialogues(100, seed=0) if data is None else data
        folder = tmp_path_factory.mktemp("rgc") / "model"
        return emolens.train(data, folder, config=config, **(columns or {}))

    return train


@pytest.fixture(scope="session")
def trained(train_rgc):
    return train_rgc()


@pytest.fixture(scope="session")
def model(trained):
    return trained.model
