"""A GRU or LSTM as a loop of integer products.

ONNX Runtime's own GRU and LSTM run in floats, and its integer LSTM takes a scale from the batch.
A state lies within ±1, so one fixed scale serves every text.
"""

from collections.abc import Callable

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper

from emolens.training.export.integers import product, quantise
from emolens.training.export.rewriter import Builder, Rewriter, attributes

_FEWEST_UNITS = 64

# Puts the layer's input through a weight [units, inputs], and names the result.
Project = Callable[[np.ndarray], str]


def repays_scan(graph: Rewriter, node: NodeProto) -> bool:
    """A loop has its own cost, which a narrow layer, or one after a transformer, cannot repay."""
    has_transformer = any(each.op_type == "LayerNormalization" for each in graph.built)
    return attributes(node)["hidden_size"] >= _FEWEST_UNITS and not has_transformer


def add_scan(graph: Rewriter, node: NodeProto, project: Project) -> None:
    """Stand in for the first output of `node`: the states [length, directions, batch, units]."""
    directions = range(len(graph.value(node.input[1])))
    states = graph.add(
        "Concat", [_direction(graph, node, project, way) for way in directions], axis=2
    )
    # ONNX Runtime cancels these two against the steps that put the directions side by side.
    shape = graph.constant(np.array([0, 0, len(directions), -1]))
    graph.add(
        "Transpose", [graph.add("Reshape", [states, shape])], node.output[0], perm=[0, 2, 1, 3]
    )


def _direction(graph: Rewriter, node: NodeProto, project: Project, backward: int) -> str:
    units = attributes(node)["hidden_size"]
    reading, recurrent, biases = (graph.value(name)[backward] for name in node.input[1:4])
    reading, recurrent = (each.reshape(-1, units, each.shape[1]) for each in (reading, recurrent))
    reading_bias, recurrent_bias = biases.reshape(2, -1, units)
    inputs = list(map(project, reading))
    bias = reading_bias + recurrent_bias
    if node.op_type == "GRU":  # its reset gate scales only one of the candidate's biases
        inputs[2] = graph.add("Add", [inputs[2], graph.constant(reading_bias[2])])
        bias[2] = recurrent_bias[2]
    way = graph.constant(np.array(backward))
    initial = [graph.add("Gather", [state, way]) for state in node.input[5:]]

    step = Builder(f"{node.name}/{backward}")
    before = [f"{step.prefix}/state{index}" for index in range(len(initial))]
    read = [f"{step.prefix}/input{gate}" for gate in range(len(inputs))]
    integers = quantise(step, before[0])
    recalled = [
        product(step, integers, weight, f"{step.prefix}/gate{gate}", step.constant(bias[gate]))
        for gate, weight in enumerate(recurrent)
    ]
    after = (_gru if node.op_type == "GRU" else _lstm)(step, read, recalled, before[-1])
    outputs = [*after, step.add("Identity", after[:1])]
    body = helper.make_graph(
        step.built, step.prefix, _floats(before + read), _floats(outputs), [*step.weights.values()]
    )
    results = [f"{name}.scanned" for name in outputs]
    scan = helper.make_node(
        "Scan",
        initial + inputs,
        results,
        body=body,
        num_scan_inputs=len(inputs),
        scan_input_directions=[backward] * len(inputs),
        scan_output_directions=[backward],
    )
    graph.built.append(scan)
    return results[-1]


def _gru(step: Builder, read: list[str], recalled: list[str], state: str) -> list[str]:
    add = step.add
    update, reset = (add("Sigmoid", [add("Add", [read[i], recalled[i]])]) for i in range(2))
    candidate = add("Tanh", [add("Add", [read[2], add("Mul", [reset, recalled[2]])])])
    return [add("Add", [candidate, add("Mul", [update, add("Sub", [state, candidate])])])]


def _lstm(step: Builder, read: list[str], recalled: list[str], cell: str) -> list[str]:
    add = step.add
    *gates, candidate = (add("Add", list(pair)) for pair in zip(read, recalled, strict=True))
    admit, show, keep = (add("Sigmoid", [gate]) for gate in gates)
    cell = add("Add", [add("Mul", [keep, cell]), add("Mul", [admit, add("Tanh", [candidate])])])
    return [add("Mul", [show, add("Tanh", [cell])]), cell]


def _floats(names: list[str]) -> list[ValueInfoProto]:
    return [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
