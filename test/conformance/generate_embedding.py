"""Print reference cases, in the form of generate.py's, for the embedding layer and its sparse update.

Usage: python generate_embedding.py [SEED] > embedding-cases.json
"""

import json
import math
import random
import sys

import torch
import torch.nn.functional as F

from generate import ACTIVATIONS, OPTIMIZERS, document, draw, tensor
from generate_kinds import (
    ADAM_WITH_BETAS,
    create_numeric_embedding,
    create_parameters,
    create_residual_block,
    create_scale,
    embed_numbers,
    net_of,
    weighted,
)

WIDTH = 3
# `town` has missing values, which train its bucket. `shop` has none, so its bucket is the mean of its rows.
TOWN_COUNT, SHOP_COUNT = 34, 40
SHOP_BUCKET = TOWN_COUNT + 1


def create_network(repeat_count: int, **settings: object) -> dict:
    towns = [f"t{index:02}" for index in range(TOWN_COUNT)] * 2 + [None] * 12
    shops = [f"s{index:02}" for index in range(SHOP_COUNT)] * 2
    columns = [random.sample(values * repeat_count, len(values) * repeat_count) for values in (towns, shops)]
    data = {
        "columns": ["town", "x", "shop", "y"],
        "rows": [[town, *draw(1), shop, *draw(1)] for town, shop in zip(*columns)],
        "targets": ["y"],
        "task": "regression",
        "inference": 2,
    }
    table = [draw(WIDTH) for _ in range(TOWN_COUNT + SHOP_COUNT + 2)]
    layers = [
        {"name": "embedding", "kind": "embedding", "width": WIDTH, "parameters": {"table": table}},
        {"name": "hidden", "activation": "tanh", "weights": [draw(2 * WIDTH + 1) for _ in range(4)], "bias": draw(4)},
        {"name": "output", "activation": "linear", "weights": [draw(4)], "bias": draw(1)},
    ]
    return document(data, layers, **settings)


def create_network_of_all_layer_types() -> dict:
    network = create_network(1, batchSize=24, epochs=3, **ADAM_WITH_BETAS)
    feature_count = 2 * WIDTH + 3
    layers = [create_numeric_embedding(1, 4, 2), create_scale(feature_count), *create_residual_block(feature_count, 4), weighted(1, 4, "linear")]
    network["layers"][1:] = [{"name": f"layer{index + 2}"} | layer for index, layer in enumerate(layers)]
    return network


def step_selected_rows(optimizer: torch.optim.Optimizer, table: torch.Tensor, is_selected: torch.Tensor) -> None:
    """Take a dense step, then restore the values and optimizer state of the rows that the batch did not select."""
    tensors = [table.data] + [value for value in optimizer.state[table].values() if value.shape == table.shape]
    previous_values = [value.clone() for value in tensors]
    optimizer.step()
    for value, previous in zip(tensors, previous_values):
        value[~is_selected] = previous[~is_selected]


def solve(name: str, network: dict) -> dict:
    rows, layers, settings = network["data"]["rows"], network["layers"], network["training"]
    indices = torch.tensor([[int(town[1:]) + 1 if town else 0, SHOP_BUCKET + int(shop[1:]) + 1] for town, _, shop, _ in rows])
    x, y = tensor([row[1::2] for row in rows]).split(1, dim=1)
    table = tensor(layers[0]["parameters"]["table"]).requires_grad_()
    dense = {layer["name"]: create_parameters(layer) for layer in layers[1:]}
    dense_parameters = [value for layer in dense.values() for value in layer.values()]
    is_adam = settings["algorithm"] == "adam"

    def forward(batch_indices: torch.Tensor, batch_x: torch.Tensor) -> torch.Tensor:
        town, shop = F.embedding(batch_indices, table, sparse=is_adam).unbind(1)
        values = {"embedding": torch.cat([town, batch_x, shop], dim=1)}
        for previous, layer in zip(layers, layers[1:]):
            parameters = dense[layer["name"]]
            if layer.get("kind") == "numericEmbedding":
                # Only `x` is continuous.
                components = embed_numbers(batch_x, tensor(layer["parameters"]["edges"]), parameters["weights"])
                net = torch.cat([town, batch_x, components[:, 0], shop], dim=1)
            else:
                net = net_of(layer, [values[source] for source in layer.get("from", [previous["name"]])], parameters)
            values[layer["name"]] = ACTIVATIONS[layer.get("activation", "linear")](net)
        return values[layers[-1]["name"]]

    outputs = forward(indices, x).tolist()
    create_optimizer = OPTIMIZERS[settings["algorithm"]]
    dense_optimizer = create_optimizer(dense_parameters, settings)
    betas = dense_optimizer.defaults.get("betas")
    table_optimizer = torch.optim.SparseAdam([table], settings["learningRate"], betas) if is_adam else create_optimizer([table], settings)
    step_count = 0
    for _ in range(settings["epochs"]):
        for batch_indices, batch_x, batch_y in zip(*(values.split(settings["batchSize"]) for values in (indices, x, y))):
            step_count += 1
            dense_optimizer.zero_grad()
            table_optimizer.zero_grad()
            is_selected = torch.bincount(batch_indices.flatten(), minlength=len(table)) > 0
            loss = F.mse_loss(forward(batch_indices, batch_x), batch_y)
            if settings["l2"]:
                decayed = [table[is_selected]] + [layer["weights"] for layer in dense.values()]
                loss = loss + 0.5 * settings["l2"] * sum((value**2).sum() for value in decayed)
            loss.backward()
            if "clipNorm" in settings:
                torch.nn.utils.clip_grad_norm_([table, *dense_parameters], settings["clipNorm"])
            dense_optimizer.step()
            if is_adam:
                # SparseAdam adds epsilon before the bias correction, and Adam after it.
                table_optimizer.param_groups[0]["eps"] = 1e-8 * math.sqrt(1 - betas[1] ** step_count)
                table_optimizer.step()
            else:
                step_selected_rows(table_optimizer, table, is_selected)
        table.data[SHOP_BUCKET] = table.data[SHOP_BUCKET + 1 :].mean(0)

    trained = {layer: {key: value.tolist() for key, value in values.items()} for layer, values in dense.items()}
    trained["embedding"] = {"table": table.tolist()}
    return {"name": name, "network": network, "outputs": outputs, "trained": trained}


if __name__ == "__main__":
    random.seed(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
    networks = {
        "embedding with adam": create_network(1, algorithm="adam", learningRate=0.01, batchSize=24, epochs=3),
        "embedding with rmsprop": create_network(1, algorithm="rmsprop", learningRate=0.001, batchSize=24, epochs=2),
        "embedding with momentum, l2 and clipping": create_network(1, momentum=0.9, l2=0.01, clipNorm=0.5, batchSize=24, epochs=3),
        "embedding with a batch of several chunks": create_network(4, momentum=0.9, batchSize=300, epochs=3),
        "both embeddings, scale and a residual block, with adam's betas": create_network_of_all_layer_types(),
    }
    print("[\n" + ",\n".join(json.dumps(solve(*case), separators=(",", ":")) for case in networks.items()) + "\n]")
