from types import SimpleNamespace

from emolens.cli import making


def test_an_estimate_of_time_covers_only_the_present_stage(monkeypatch, capsys):
    steps = [
        (0, 0.0, "Scoring"),
        (40, 1.0, "Scoring"),
        (45, 0.01, "Epoch 1"),
        (75, 0.34, "Epoch 1"),
    ]
    clock = (seconds for seconds, _, _ in steps)
    monkeypatch.setattr(making, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with making.training_progress() as progress:
        for _, done, activity in steps:
            progress(done, activity)
    lines = capsys.readouterr().err.splitlines()
    assert lines == ["Scoring", "Epoch 1", "Epoch 1: 34% done, about 0:01:00 to go"]
