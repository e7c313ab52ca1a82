import pytest
import torch

from emolens.training.context.messages import MessageLayer

STATES = torch.tensor([[-1.0, 2.0], [-3.0, 6.0], [5.0, 5.0]])
NEIGHBOURS = torch.tensor([[-1, -1, -1], [0, -1, -1], [1, 0, -1]])


def messages(aggregation):
    layer = MessageLayer(2, [2, 1], aggregation, dropout=0)
    if aggregation == "weighted":
        torch.nn.init.zeros_(layer.relevance.weight)
        layer.link_bias.data = torch.tensor([3.0, 1.0, 9.0]).log()
    return layer.aggregate(STATES, NEIGHBOURS).tolist()


@pytest.mark.parametrize(
    ("aggregation", "of_both"),
    [("sum", [-4, 8]), ("mean", [-2, 4]), ("max", [-1, 6]), ("weighted", [-2.5, 5])],
)
def test_empty_slots_count_for_nothing(aggregation, of_both):
    assert messages(aggregation) == [[0, 0], [-1, 2], pytest.approx(of_both)]


def test_by_link_keeps_links_apart_and_fades_with_distance():
    assert messages("by_link")[2] == pytest.approx([-3.7 / 1.7, 7.4 / 1.7, 0, 0])
