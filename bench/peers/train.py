"""Train one workload with PyTorch or scikit-learn, and print its rate and error as JSON."""

import json
import sys
import time

import numpy as np

job = json.loads(sys.argv[1])
shape = job["shape"]
table = np.fromfile(job["file"], np.float32).reshape(-1, shape[0] + 1)
x = np.ascontiguousarray(table[:, :-1]) / np.float32(job["divisor"])
labels = table[:, -1].astype(np.int64)


def create_pytorch_model():
    import torch
    from torch import nn

    torch.manual_seed(1)
    torch.set_num_threads(job["threads"])
    activation = {"sigmoid": nn.Sigmoid, "tanh": nn.Tanh, "relu": nn.ReLU}[job["activation"]]
    modules = [module for pair in zip(shape, shape[1:]) for module in (nn.Linear(*pair), activation())]
    model = nn.Sequential(*modules[:-1])
    algorithm = torch.optim.Adam if job["algorithm"] == "adam" else torch.optim.SGD
    optimizer = algorithm(model.parameters(), job["learningRate"], fused=True)
    is_binary = shape[-1] == 1
    loss = nn.BCEWithLogitsLoss() if is_binary else nn.CrossEntropyLoss()
    inputs, targets = torch.from_numpy(x), torch.from_numpy(labels)
    targets = targets.float()[:, None] if is_binary else targets

    def fit(epochs):
        for _ in range(epochs):
            for batch in torch.randperm(len(x)).split(job["batchSize"]):
                optimizer.zero_grad()
                loss(model(inputs.index_select(0, batch)), targets.index_select(0, batch)).backward()
                optimizer.step()

    def predict(rows):
        logits = model(torch.from_numpy(rows)).detach()
        return (logits.sigmoid() if is_binary else logits.softmax(1)).numpy()

    return fit, predict


def create_sklearn_model():
    from sklearn.neural_network import MLPClassifier
    from threadpoolctl import threadpool_limits

    threadpool_limits(job["threads"])
    model = MLPClassifier(
        shape[1:-1],
        activation=job["activation"].replace("sigmoid", "logistic"),
        solver=job["algorithm"],
        learning_rate_init=job["learningRate"],
        batch_size=job["batchSize"],
        alpha=0,
        momentum=0,
        n_iter_no_change=10**9,
        warm_start=True,
        random_state=1,
    )

    def fit(epochs):
        model.set_params(max_iter=epochs).fit(x, labels)

    return fit, lambda rows: model.predict_proba(rows)[:, -shape[-1] :]


fit, predict = {"pytorch": create_pytorch_model, "sklearn": create_sklearn_model}[job["peer"]]()
warmup_epochs = max(1, job["epochs"] // 50)
start = time.perf_counter()
fit(warmup_epochs)
budget_epochs = max(1, int(job["seconds"] * warmup_epochs / (time.perf_counter() - start)))
epochs = min(job["epochs"] - warmup_epochs, 10 * budget_epochs if warmup_epochs > 1 else budget_epochs)

start = time.perf_counter()
fit(epochs)
rate = epochs * len(x) / (time.perf_counter() - start)

scored = labels[: job["scoredRows"]]
expected = scored[:, None] if shape[-1] == 1 else np.eye(shape[-1])[scored]
error = float(((predict(x[: len(scored)]) - expected) ** 2).mean())
print(json.dumps({"rate": rate, "error": error if warmup_epochs + epochs == job["epochs"] else None}))
