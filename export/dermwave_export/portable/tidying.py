"""Makes a traced graph small to store, and quick to load and run. What it computes stays the same."""

from collections.abc import Iterator

import onnx
from onnx import GraphProto, NodeProto


def tidy(model: onnx.ModelProto) -> None:
    _lift_out_of_loops(model.graph)
    _share_constants(model.graph)
    _shorten_names(model.graph)


def _subgraphs(node: NodeProto) -> list[GraphProto]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def _graphs(graph: GraphProto) -> Iterator[GraphProto]:
    yield graph
    for node in graph.node:
        for subgraph in _subgraphs(node):
            yield from _graphs(subgraph)


def _reads(node: NodeProto) -> set[str]:
    inner = (inner for subgraph in _subgraphs(node) for graph in _graphs(subgraph) for inner in graph.node)
    return {name for reader in (node, *inner) for name in reader.input}


def _replace_nodes(graph: GraphProto, nodes: list[NodeProto]) -> None:
    copied = GraphProto(node=nodes)
    del graph.node[:]
    graph.node.extend(copied.node)


def _lift_out_of_loops(graph: GraphProto) -> None:
    """spox puts a value that only a loop reads inside it, where every turn would work it out again."""
    nodes = []
    for node in graph.node:
        for subgraph in _subgraphs(node):
            _lift_out_of_loops(subgraph)
        if node.op_type == "Loop":
            (body,) = _subgraphs(node)
            varying, results, kept = {v.name for v in body.input}, {v.name for v in body.output}, []
            for inner in body.node:
                if _reads(inner) & varying or results.intersection(inner.output):
                    varying.update(inner.output)
                    kept.append(inner)
                else:
                    nodes.append(NodeProto.FromString(inner.SerializeToString()))
            _replace_nodes(body, kept)
        nodes.append(node)
    _replace_nodes(graph, nodes)


def _share_constants(main: GraphProto) -> None:
    """Thousands of Constant nodes become one initializer for each distinct value."""
    by_value: dict[bytes, str] = {}
    shared: dict[str, str] = {}
    for graph in _graphs(main):
        nodes = []
        for node in graph.node:
            if node.op_type == "Constant" and node.attribute[0].name == "value":
                (name,), tensor = node.output, node.attribute[0].t
                tensor.ClearField("name")
                shared[name] = by_value.setdefault(tensor.SerializeToString(), name)
                if shared[name] == name:
                    tensor.name = name
                    main.initializer.append(tensor)
            else:
                nodes.append(node)
        _replace_nodes(graph, nodes)
    for graph in _graphs(main):
        for node in graph.node:
            node.input[:] = [shared.get(name, name) for name in node.input]


def _shorten_names(main: GraphProto) -> None:
    """A traced name spells out every loop and branch around it."""
    names = {"": ""} | {value.name: value.name for value in (*main.input, *main.output)}

    def short(name: str) -> str:
        return names.setdefault(name, f"v{len(names)}")

    for graph in _graphs(main):
        del graph.value_info[:]
        for value in (*graph.input, *graph.output, *graph.initializer):
            value.name = short(value.name)
        for node in graph.node:
            node.input[:], node.output[:] = map(short, node.input), map(short, node.output)
            node.name = node.output[0]  # Older onnxruntimes cannot optimise nameless nodes.
