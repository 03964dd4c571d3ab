"""Writes models with PyTorch and skl2onnx into a directory, and onnxruntime's outputs into its cases.json."""

import json
import os
import sys
import warnings

import numpy as np
import onnxruntime
import torch
from skl2onnx import to_onnx
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, RobustScaler, StandardScaler
from torch import nn

warnings.simplefilter("ignore")
os.chdir(sys.argv[1])
torch.manual_seed(1)
torch.set_num_threads(1)
random = np.random.default_rng(1)
cases = {}


def record_case(name, rows, batch=None, true_targets=None):
    """`batch` is the shape that the model takes at a time, if it does not take all rows at once."""
    session = onnxruntime.InferenceSession(f"{name}.onnx")
    batches = [rows] if batch is None else rows.reshape(-1, *batch)
    results = [session.run(None, {session.get_inputs()[0].name: batch_rows}) for batch_rows in batches]
    scores = [result[-1] for result in results]
    if isinstance(scores[0], list):
        scores = [[[row[label] for label in sorted(row)] for row in batch_scores] for batch_scores in scores]
    cases[name] = {
        "rows": rows.reshape(len(rows), -1).tolist(),
        "outputs": np.array(scores).reshape(len(rows), -1).tolist(),
        "labels": results[0][0].ravel().tolist() if len(results[0]) > 1 else None,
        "trueTargets": None if true_targets is None else true_targets.tolist(),
    }


class Net(nn.Module):
    def __init__(self, forward, *parts):
        super().__init__()
        self.run, self.parts = forward, nn.ModuleList(parts)

    def forward(self, x):
        return self.run(x, *self.parts)


def wrap_activation(activation):
    return nn.Sequential(nn.Linear(4, 6), activation, nn.Linear(6, 2))


def randomize_norm(layer):
    for values in (layer.weight, layer.bias, layer.running_mean, layer.running_var):
        nn.init.uniform_(values, 0.5, 2)
    return layer


def export_torch(name, model, shape=(4,), batch=None, dtype=torch.float32, **options):
    rows = 3 * torch.randn(12, *shape, dtype=dtype)
    example = rows[:2] if batch is None else rows.reshape(-1, *batch)[0]
    if batch is None and options["dynamo"]:
        options["dynamic_shapes"] = ({0: "rows"},)
    elif batch is None:
        options["dynamic_axes"] = {"x": {0: "rows"}}
    model = model.to(dtype).eval()
    torch.onnx.export(model, (example,), f"{name}.onnx", input_names=["x"], verbose=False, **options)
    record_case(name, rows.numpy(), batch)


L, S = nn.Linear, nn.Sequential
MEAN, DEVIATION = torch.tensor([1.0, -2, 3, 0]), torch.tensor([2.0, 0.5, 4, 1])
ACTIVATIONS = [
    *(nn.ReLU(), nn.Tanh(), nn.LeakyReLU(), nn.ELU(), nn.GELU("tanh"), nn.SiLU(), nn.Softplus(), nn.Hardtanh()),
    *(Net(torch.sin), Net(lambda x: torch.exp(-(x**2))), nn.Sigmoid(), nn.GELU()),
    *(Net(lambda x: x - torch.floor(x)), Net(lambda x: (x >= 0).float())),
]


def build_all_activations():
    """Parallel branches, so that no activation hides the error of another."""
    branches = [S(L(4, 3), activation) for activation in ACTIVATIONS]
    return Net(lambda x, last, *parts: last(torch.cat([part(x) for part in parts], 1)), L(3 * len(branches), 3), *branches)


def forward_residual(x, first, a, b, c, last):
    x = first(x)
    x = x + b(torch.relu(a(x)))
    return last(x + torch.tanh(c(x)))


def randomize_layer_norm(layer):
    for values in layer.parameters():
        nn.init.uniform_(values, 0.5, 2)
    return layer


def forward_normalized_residual(x, first_norm, first, block_norm, block, last_norm, last):
    x = first(first_norm(x))
    x = torch.relu(x + block(block_norm(x)))
    return last(last_norm(x).tanh())


def build_normalized_residual():
    norms = [randomize_layer_norm(norm) for norm in (nn.LayerNorm(4), nn.LayerNorm(5, eps=0.1), nn.LayerNorm(5, bias=False))]
    return Net(forward_normalized_residual, norms[0], L(4, 5), norms[1], S(L(5, 7), nn.GELU(), L(7, 5)), norms[2], L(5, 2))


def forward_skips(x, a, b):
    scaled = (x - MEAN) / DEVIATION
    return b(torch.cat([torch.sin(3 * a(scaled)), x], 1)) * 5 + 2


def write_torch(exporter, **options):
    def write(name, model, **model_options):
        export_torch(f"{exporter}-{name}", model, **options, **model_options)

    write("activations", build_all_activations())
    write("softmax", S(L(4, 8), nn.ReLU(), nn.Dropout(), L(8, 3), nn.Softmax(1)), batch=(1, 4))
    write("sigmoid", Net(lambda x, net: net(x).squeeze(1), S(L(4, 2, bias=False), L(2, 1), nn.Sigmoid())))
    write("norms", S(*(randomize_norm(nn.BatchNorm1d(4)), L(4, 5), randomize_norm(nn.BatchNorm1d(5)), nn.ReLU()), randomize_norm(nn.BatchNorm1d(5)), L(5, 2)))
    write("residual", Net(forward_residual, L(4, 5), L(5, 7), L(7, 5), L(5, 5), L(5, 2)))
    write("layer-norm", build_normalized_residual())
    write("skips", Net(forward_skips, L(4, 5), L(9, 2)))
    write("view", Net(lambda x, net: net(x.view(x.size(0), -1)), wrap_activation(nn.ReLU())), shape=(2, 2))
    write("fixed-batch", Net(lambda x, net: net(x.view(3, 4)), wrap_activation(nn.Tanh())), shape=(2, 2), batch=(3, 2, 2))
    write("log-softmax", S(L(4, 6), nn.ReLU(), L(6, 3), nn.LogSoftmax(1)))
    write("one-row", wrap_activation(nn.ReLU()), batch=(4,))
    write("double", wrap_activation(nn.ReLU()), dtype=torch.float64)
    write("large", S(nn.Flatten(), L(144, 90), nn.ReLU(), L(90, 10)), shape=(1, 12, 12))
    conv2d = S(
        *(nn.Conv2d(2, 3, (3, 2), padding=1), randomize_norm(nn.BatchNorm2d(3)), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(3, 4, 2, bias=False), nn.AvgPool2d(2, 1), nn.Tanh(), nn.Flatten(), L(24, 3)),
    )
    write("conv2d", conv2d, shape=(2, 8, 9))
    write("conv1d", S(nn.Conv1d(2, 3, 3, stride=2), nn.SiLU(), nn.MaxPool1d(2), nn.Flatten(), L(6, 2)), shape=(2, 10))


write_torch("legacy", dynamo=False)
export_torch("legacy-opset13", build_all_activations(), dynamo=False, opset_version=13)
export_torch("legacy-unfolded", S(L(4, 3, bias=False), nn.ReLU(), L(3, 2)), dynamo=False, do_constant_folding=False)
write_torch("dynamo", dynamo=True)

for name, activation in {
    "partial-layer-norm": S(Net(lambda x: x.view(-1, 2, 3)), nn.LayerNorm(3), nn.Flatten()),
    "slope": nn.LeakyReLU(0.2),
    "inner-log-softmax": nn.LogSoftmax(1),
    "relu6": nn.ReLU6(),
    "square": Net(lambda x: x * x),
    "across-rows": nn.Softmax(0),
}.items():
    export_torch(f"rejected-{name}", wrap_activation(activation), dynamo=False)
export_torch("rejected-dilation", nn.Conv1d(1, 1, 2, dilation=2), shape=(1, 6), dynamo=False)
export_torch("rejected-deep", S(*(L(4, 4) for _ in range(257))), dynamo=False)

X = (random.normal(size=(150, 4)) * [1, 20, 0.1, 300] + [0, 100, -3, 2000]).astype(np.float32)
score = (X[:, 0] + (X[:, 1] - 100) / 20).astype(np.float64)
terciles = np.digitize(score, [-0.6, 0.6])


def export_sklearn(name, y, *steps, rows=X, **options):
    pipeline = make_pipeline(*steps).fit(rows, y)
    model = to_onnx(pipeline, rows[:1], options={id(steps[-1]): options} if options else None)
    with open(f"{name}.onnx", "wb") as file:
        file.write(model.SerializeToString())
    record_case(name, rows, true_targets=y)


def create_mlp(kind, activation="relu"):
    return kind(hidden_layer_sizes=(8, 5), activation=activation, learning_rate_init=0.02, max_iter=60, random_state=1)


export_sklearn("sklearn-strings", np.array(["low", 'mid "é"', "high"])[terciles], StandardScaler(), create_mlp(MLPClassifier))
export_sklearn("sklearn-integers", np.array([-1, 7, 10])[terciles], MinMaxScaler(), create_mlp(MLPClassifier, "tanh"), zipmap=False)
export_sklearn("sklearn-binary", np.where(score > 0, "yes", "no"), StandardScaler(), create_mlp(MLPClassifier, "logistic"))
export_sklearn("sklearn-binary-integers", (score > 0) * 5, RobustScaler(), create_mlp(MLPClassifier))
export_sklearn("sklearn-regressor", score, StandardScaler(), create_mlp(MLPRegressor))
export_sklearn("sklearn-double", score, StandardScaler(), create_mlp(MLPRegressor), rows=X.astype(np.float64))
export_sklearn("sklearn-two-targets", np.c_[score, X[:, 0]], create_mlp(MLPRegressor, "identity"), rows=X[:, :1])
export_sklearn("rejected-normalizer", score, Normalizer(), create_mlp(MLPRegressor))

with open("cases.json", "w") as file:
    json.dump(cases, file)
