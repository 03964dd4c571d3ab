"""Print reference cases, in the form of generate.py's, for the settings that it leaves out.

Usage: python generate_more.py [SEED] > more-cases.json
"""

import json
import math
import random
import sys

import torch
import torch.nn.functional as F
from torch.optim import lr_scheduler

from generate import ACTIVATIONS, LOSSES, OPTIMIZERS, dense, draw, random_document, solve, tensor


def warmup_cosine(optimizer, epochs):
    warmup = epochs // 10
    rise = lr_scheduler.LinearLR(optimizer, 1 / (warmup + 1), 1, warmup)
    fall = lr_scheduler.CosineAnnealingLR(optimizer, epochs - warmup)
    return lr_scheduler.SequentialLR(optimizer, [rise, fall], [warmup])


SCHEDULES = {
    "constant": lambda o, n: lr_scheduler.ConstantLR(o, 1),
    "linear": lambda o, n: lr_scheduler.LinearLR(o, 1, 0, n),
    "cosine": lr_scheduler.CosineAnnealingLR,
    "exponential": lambda o, n: lr_scheduler.ExponentialLR(o, 0.01 ** (1 / n)),
    "step": lambda o, n: lr_scheduler.StepLR(o, math.ceil(n / 3), 0.1),
    "warmupCosine": warmup_cosine,
}


def solve_chain(name, network):
    """Train a plain chain of layers, with the loss taken from the logits."""
    data, layers, settings = network["data"], network["layers"], network["training"]
    split = len(data["columns"]) - len(data["targets"])
    x = tensor([row[:split] for row in data["rows"]])
    row_weights = torch.ones(len(x), 1)
    if data["task"] == "regression":
        t = tensor([row[split:] for row in data["rows"]])
    else:
        labels = [row[-1] for row in data["rows"]]
        classes = sorted(set(labels))
        t = tensor([[label == c for c in classes] for label in labels])[:, -layers[-1]["units"] :]
        by_class = settings.get("classWeights", {})
        if by_class == "balanced":
            by_class = {c: len(labels) / (len(classes) * labels.count(c)) for c in classes}
        row_weights = tensor([[by_class.get(label, 1)] for label in labels])

    weights = [tensor(layer["weights"]).requires_grad_() for layer in layers]
    biases = [torch.tensor(layer["bias"]).requires_grad_() for layer in layers]

    def forward(values):
        for layer, weight, bias in zip(layers, weights, biases):
            net = F.linear(values, weight, bias)
            values = ACTIVATIONS[layer["activation"]](net)
        return net, values

    def loss(batch, target, weight):
        net, output = forward(batch)
        smoothing = settings.get("labelSmoothing", 0)
        if settings["loss"] != "crossEntropy":
            return LOSSES[settings["loss"]](output, target)
        if layers[-1]["activation"] == "sigmoid":
            return F.binary_cross_entropy_with_logits(net, target * (1 - smoothing) + smoothing / 2, weight)
        return (weight[:, 0] * F.cross_entropy(net, target, reduction="none", label_smoothing=smoothing)).mean()

    outputs = forward(x)[1].tolist()
    if "weightDecay" in settings:
        groups = [{"params": weights, "weight_decay": settings["weightDecay"]}, {"params": biases, "weight_decay": 0}]
        optimizer = torch.optim.AdamW(groups, settings["learningRate"])
    else:
        optimizer = OPTIMIZERS[settings["algorithm"]](weights + biases, settings)
    schedule = SCHEDULES[settings["schedule"]](optimizer, settings["epochs"])
    size = len(x) if settings["batchSize"] == "full" else settings["batchSize"]
    for _ in range(settings["epochs"]):
        for batch in zip(x.split(size), t.split(size), row_weights.split(size)):
            optimizer.zero_grad()
            (loss(*batch) + sum(0.5 * settings["l2"] * (w**2).sum() for w in weights)).backward()
            if "clipNorm" in settings:
                torch.nn.utils.clip_grad_norm_(weights + biases, settings["clipNorm"])
            optimizer.step()
        schedule.step()

    trained = {l["name"]: {"weights": w.tolist(), "bias": b.tolist()} for l, w, b in zip(layers, weights, biases)}
    return {"name": name, "network": network, "outputs": outputs, "trained": trained}


def plain(**settings):
    return random_document(3, [dense("tanh"), dense("linear", 2)], **settings)


def classifier(units, **settings):
    output = dense("sigmoid" if units == 1 else "softmax", units)
    return random_document(3, [dense("elu"), output], max(2, units), loss="crossEntropy", **settings)


def with_rows(network, count):
    network["data"]["rows"] = [draw(len(network["data"]["columns"])) for _ in range(count)]
    return network


def with_huge_logits(network):
    output = network["layers"][-1]
    output["bias"] = [1000.0, -1000.0, 0.0][: output["units"]]
    return network


def multi_label():
    network = random_document(3, [dense("tanh"), dense("sigmoid", 3)], loss="crossEntropy")
    network["data"]["rows"] = [row[:3] + [int(v > 0) for v in row[3:]] for row in network["data"]["rows"]]
    return network


def cases():
    chains = {
        **{f"schedule-{s}": plain(schedule=s, epochs=20) for s in SCHEDULES if s != "constant"},
        "decoupled-decay": plain(algorithm="adam", weightDecay=0.3, batchSize=4, schedule="cosine"),
        "clipping": plain(clipNorm=0.2, l2=0.1, momentum=0.5, batchSize=4),
        "clipping-idle": plain(clipNorm=100),
        "class-weights": classifier(3, classWeights={"a": 3, "c": 0.5}, batchSize=4),
        "class-weights-balanced": classifier(1, classWeights="balanced"),
        "label-smoothing": classifier(3, labelSmoothing=0.2),
        "label-smoothing-binary": classifier(1, labelSmoothing=0.2),
        "multi-label": multi_label(),
        "huge-logits-softmax": with_huge_logits(classifier(3)),
        "huge-logits-sigmoid": with_huge_logits(classifier(1)),
        "batch-in-chunks": with_rows(plain(algorithm="adam", batchSize=270, clipNorm=0.5), 301),
    }
    tied = [dense("gelu", 4, frozen=True), dense("sine", 4, tiedTo="layer1"), dense("linear", 1)]
    twice = [dense("softmax", 3), dense("linear", 2, **{"from": ["layer1", "input", "layer1"]})]
    cut = [dense("relu", cut=0.3), dense("linear", 2)]
    graphs = {
        "tied-to-frozen": random_document(4, tied, l1=0.01, algorithm="rmsprop", learningRate=0.01),
        "one-source-twice": random_document(2, twice, batchSize=3),
        "rprop-cut-batches": random_document(5, cut, algorithm="rprop", batchSize=4, learningRate=0.01),
    }
    return [solve_chain(*named) for named in chains.items()] + [solve(*named) for named in graphs.items()]


if __name__ == "__main__":
    random.seed(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
    print("[\n" + ",\n".join(json.dumps(case) for case in cases()) + "\n]")
