"""Print reference cases, in the form of generate.py's, for the layer kinds other than dense.

Usage: python generate_kinds.py [SEED] > kind-cases.json
"""

import json
import random
import sys

import torch
import torch.nn.functional as F

from generate import ACTIVATIONS, LOSSES, OPTIMIZERS, document, draw, tensor

ACTIVATIONS = ACTIVATIONS | {"hardTanh": F.hardtanh}
ADAM_WITH_BETAS = {"algorithm": "adam", "learningRate": 0.01, "beta1": 0.8, "beta2": 0.95}


def slide(layer, values, shape, weights, bias):
    """Convolution or pooling. A document has each place's channels together, and PyTorch each channel's places."""
    height, width, channels = layer.get("inputShape", shape)
    images = values.reshape(-1, height, width, channels).permute(0, 3, 1, 2)
    window = ([1] + layer["window"])[-2:]
    if layer["kind"] == "convolution":
        padding = layer.get("padding", 0)
        kernels = weights.reshape(-1, *window, channels).permute(0, 3, 1, 2)
        images = F.conv2d(images, kernels, bias, layer.get("stride", 1), (padding * (len(layer["window"]) - 1), padding))
    else:
        images = (F.max_pool2d if layer["pool"] == "max" else F.avg_pool2d)(images, window, layer.get("stride"))
    images = images.permute(0, 2, 3, 1)
    return images.flatten(1), list(images.shape[1:])


def embed_numbers(values, edges, weights):
    """Return, for each column of `values`, its learned piecewise-linear functions. An empty bin has no ramp."""
    lower, widths = edges[:, :-1], edges.diff(dim=1)
    ramps = (((values[:, :, None] - lower) / widths.where(widths > 0, 1)).clamp(0, 1) - 0.5) * (widths > 0)
    return (ramps[..., None] * weights.reshape(*widths.shape, -1)).sum(2)


def create_parameters(layer):
    """Return the trainable tensors of `layer`. The bin edges are a buffer."""
    stored = layer | layer.get("parameters", {})
    return {key: torch.tensor(stored[key]).requires_grad_() for key in ("weights", "bias", "gain") if key in stored}


def net_of(layer, sources, parameters):
    values = torch.cat(sources, dim=1)
    weights, bias = parameters.get("weights"), parameters.get("bias")
    match layer.get("kind", "dense"):
        case "dense":
            return F.linear(values, weights, bias)
        case "layerNorm":
            return F.layer_norm(values, values.shape[1:], parameters["gain"][:, 0], bias, layer.get("epsilon", 1e-5))
        case "add":
            return torch.stack(sources).sum(0)
        case "scale":
            return values * weights[:, 0]
        case "numericEmbedding":
            components = embed_numbers(values, tensor(layer["parameters"]["edges"]), weights)
            return torch.cat([values[:, :, None], components], dim=2).flatten(1)
        case "curve":
            ramps = (values[:, :, None] - torch.linspace(-1.5, 1.5, 6)).clamp(-0.3, 0.3)
            return values + (ramps * weights).sum(2) + bias
        case "radial":
            return torch.exp(-((values[:, None] - weights) ** 2).sum(2) / (2 * bias**2))
        case "quadratic":
            a, b = (values[:, list(side)] for side in zip(*layer["pairs"]))
            return (torch.stack([a, b, a * b, a * a, b * b], dim=2) * weights).sum(2) + bias
        case "mixture" if layer["gated"]:
            return (torch.stack(sources[:-1], dim=2) * sources[-1][:, None]).sum(2)
        case "mixture":
            return torch.stack(sources).mean(0)


def solve(name, inputs, layers, **settings):
    layers = [{"name": f"layer{index + 1}"} | layer for index, layer in enumerate(layers)]
    targets = ["t1", "t2"]
    rows = [draw(inputs + len(targets)) for _ in range(7)]
    data = {"columns": [f"x{i}" for i in range(inputs)] + targets, "rows": rows, "targets": targets, "task": "regression"}
    network = document(data, layers, batchSize=4, **settings)
    x, t = tensor(rows).split([inputs, len(targets)], dim=1)
    own = {l["name"]: create_parameters(l) for l in layers}

    def forward(batch):
        values, previous, shape = {"input": batch}, "input", None
        for layer in layers:
            sources = [values[source] for source in layer.get("from", [previous])]
            previous = layer["name"]
            if "window" in layer:
                net, shape = slide(layer, sources[0], shape, own[previous].get("weights"), own[previous].get("bias"))
            else:
                net = net_of(layer, sources, own[previous])
            values[previous] = ACTIVATIONS[layer.get("activation", "linear")](net)
        return values[previous]

    outputs = forward(x).tolist()
    training = network["training"]
    optimizer = OPTIMIZERS[training["algorithm"]]([p for layer in own.values() for p in layer.values()], training)
    for _ in range(training["epochs"]):
        for batch, target in zip(x.split(4), t.split(4)):
            optimizer.zero_grad()
            penalty = sum((layer["weights"] ** 2).sum() for layer in own.values() if "weights" in layer)
            (LOSSES[training["loss"]](forward(batch), target) + 0.5 * training["l2"] * penalty).backward()
            optimizer.step()
    trained = {name: {key: values.tolist() for key, values in layer.items()} for name, layer in own.items()}
    return {"name": name, "network": network, "outputs": outputs, "trained": trained}


def weighted(rows, columns, activation, **keys):
    weights = [[round(value / columns**0.5, 3) for value in draw(columns)] for _ in range(rows)]
    return {"activation": activation, "weights": weights, "bias": draw(rows), **keys}


def convolution(filters, window, channels, activation, **keys):
    cells = window[0] * window[-1] if len(window) == 2 else window[0]
    return weighted(filters, cells * channels, activation, kind="convolution", filters=filters, window=window, **keys)


def create_layer_norm(units, **keys):
    return {"kind": "layerNorm", "parameters": {"gain": [[round(1 + value / 2, 3)] for value in draw(units)]}, "bias": draw(units), **keys}


def create_scale(units):
    return {"kind": "scale", "weights": [[round(1 + value / 2, 3)] for value in draw(units)]}


def create_numeric_embedding(value_count, bins, width):
    """The last bin of the first value is empty."""
    edges = [sorted(draw(bins + 1)) for _ in range(value_count)]
    edges[0][-1] = edges[0][-2]
    weights = [draw(bins * width) for _ in range(value_count)]
    return {"kind": "numericEmbedding", "bins": bins, "width": width, "weights": weights, "parameters": {"edges": edges}}


def create_residual_block(inputs, units, **norm_keys):
    return [
        weighted(units, inputs, "linear", name="block"),
        create_layer_norm(units, **norm_keys),
        weighted(units, units, "gelu", name="branch"),
        {"kind": "add", "from": ["block", "branch"]},
    ]


def cases():
    def pooling(pool, window, **keys):
        return {"kind": "pooling", "pool": pool, "window": window, **keys}

    def experts(count):
        return [weighted(2, 3, "tanh", **{"from": ["input"]}) for _ in range(count)]

    plane = convolution(3, [3, 2], 2, "tanh", inputShape=[5, 6, 2], padding=1, stride=2)
    stack = [convolution(4, [3, 3], 1, "relu", inputShape=[8, 8, 1]), pooling("max", [2, 2]), convolution(5, [2, 2], 4, "silu")]
    line = [convolution(2, [4], 1, "elu", inputShape=[1, 11, 1], padding=2), pooling("mean", [3], stride=2)]
    overlapping = [weighted(18, 3, "tanh"), pooling("max", [2, 2], inputShape=[3, 3, 2], stride=1)]
    radial = weighted(5, 3, "linear", kind="radial") | {"bias": [0.8, 1.1, 1.5, 0.9, 2.0]}
    pairs = [weighted(3, 5, "linear", kind="quadratic", pairs=[[0, 1], [3, 1], [2, 2]])]
    pairs.append(weighted(2, 5, "tanh", kind="quadratic", pairs=[[0, 6], [1, 2]], **{"from": ["layer1", "input"]}))
    gate = weighted(3, 3, "softmax", **{"from": ["input"]})
    return [
        solve("convolution-padded-strided", 60, [plane, weighted(2, 36, "linear")]),
        solve("convolution-pooling-stack", 64, [*stack, weighted(2, 20, "linear")], algorithm="adam", learningRate=0.01),
        solve("convolution-line-mean", 11, [*line, weighted(2, 10, "linear")]),
        solve("pooling-overlapping", 3, [*overlapping, weighted(2, 8, "linear")]),
        solve("radial", 3, [weighted(3, 3, "hardTanh"), radial, weighted(2, 5, "linear")]),
        solve("quadratic", 4, pairs, learningRate=0.01),
        solve("mixture-mean", 3, [*experts(2), {"kind": "mixture", "gated": False, "from": ["layer1", "layer2"]}]),
        solve("mixture-gated", 3, [*experts(3), gate, {"kind": "mixture", "gated": True, "from": [f"layer{i}" for i in range(1, 5)]}]),
        solve("curve", 3, [weighted(3, 6, "linear", kind="curve"), weighted(5, 3, "linear"), weighted(5, 6, "tanh", kind="curve"), weighted(2, 5, "linear")]),
        solve("layer-norm-without-decay", 3, [create_layer_norm(3), weighted(9, 3, "linear"), create_layer_norm(9, activation="tanh"), weighted(2, 9, "linear")], l2=0.1),
        solve("residual-block", 3, [*create_residual_block(3, 5, epsilon=0.01), weighted(2, 5, "linear")], momentum=0.9),
        solve("add-three-sources", 3, [weighted(3, 3, "tanh"), {"kind": "add", "activation": "silu", "from": ["input", "layer1", "layer1"]}, weighted(2, 3, "linear")]),
        solve("scale", 5, [create_scale(5), weighted(3, 5, "tanh"), create_scale(3), weighted(2, 3, "linear")]),
        solve("numeric-embedding-of-hidden-layer", 3, [weighted(5, 3, "tanh"), create_numeric_embedding(5, 3, 1), weighted(2, 10, "linear")]),
        solve("numeric-embedding-adam-betas", 3, [create_numeric_embedding(3, 4, 2), create_scale(9), weighted(2, 9, "linear")], **ADAM_WITH_BETAS),
    ]


if __name__ == "__main__":
    random.seed(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
    print("[\n" + ",\n".join(json.dumps(case) for case in cases()) + "\n]")
