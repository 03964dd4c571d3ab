"""Run each export that cases.json lists with onnxruntime or PyTorch, and print the predictions as JSON."""

import importlib
import json
import sys
from pathlib import Path

import numpy as np

directory = Path(sys.argv[2])
sys.path.insert(0, str(directory))


def run_onnxruntime(name, rows):
    import onnx
    import onnxruntime

    path = str(directory / f"{name}.onnx")
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    columns = json.loads(session.get_modelmeta().custom_metadata_map["columns"])
    feed = {}
    for graph_input in session.get_inputs():
        cells = [[row[column] for column in ([graph_input.name] if graph_input.name in columns else columns)] for row in rows]
        if graph_input.type == "tensor(string)":
            feed[graph_input.name] = np.array([[cell or ""] for [cell] in cells], object)
        else:
            feed[graph_input.name] = np.array(cells, {"tensor(float)": np.float32, "tensor(double)": np.float64}[graph_input.type])
    outputs, *labels = session.run(None, feed)
    return {"outputs": outputs.tolist(), "labels": labels[0].tolist() if labels else None, "inputs": list(feed)}


def run_pytorch(name, rows):
    import torch

    module = importlib.import_module(name)
    model = module.load()
    results = {
        "outputs": model(module.encode(rows)).tolist(),
        "labels": module.predict(model, rows) if hasattr(module, "CLASSES") else None,
    }
    logits = model.train()(module.encode(rows), logits=True)
    if logits.requires_grad:
        logits.square().mean().backward()
        gradients = {key: parameter.grad for key, parameter in model.named_parameters() if parameter.grad is not None}
        pruning_masks = {key.removesuffix("_cut"): mask for key, mask in model.named_buffers() if key.endswith("_cut")}
        results["hasValidGradients"] = all(torch.isfinite(gradient).all() for gradient in gradients.values()) and not any(
            gradients[key][mask].any() for key, mask in pruning_masks.items() if key in gradients
        )
    return results


run = {"onnx": run_onnxruntime, "pytorch": run_pytorch}[sys.argv[1]]
cases = json.loads((directory / "cases.json").read_text("utf8"))
print(json.dumps([run(case["name"], case["rows"]) for case in cases]))
