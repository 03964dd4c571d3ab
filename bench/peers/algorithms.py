"""Fit one case of bench/algorithms.ts, and print the seconds per step and the error as JSON."""

import json
import sys
import time

import numpy as np
from threadpoolctl import threadpool_limits

job = json.loads(sys.argv[1])
table = np.fromfile(job["file"], np.float32).reshape(-1, job["inputs"] + 1).astype(np.float64)
x, y = np.ascontiguousarray(table[:, :-1]), table[:, -1].copy()


def compute_rmse(predicted):
    return float(np.sqrt(np.mean((predicted - y) ** 2)))


# Each factory returns fit(epochs), which returns the step count and a function that computes the error.
def create_lbfgs_fit():
    from sklearn.neural_network import MLPRegressor

    def fit(epochs):
        model = MLPRegressor(
            hidden_layer_sizes=job["hidden"],
            activation="tanh",
            solver="lbfgs",
            alpha=0,
            tol=0,
            max_iter=epochs,
            max_fun=10**9,
            random_state=1,
        ).fit(x, y)
        return model.n_iter_, lambda: compute_rmse(model.predict(x))

    return fit


def create_levenberg_marquardt_fit():
    from scipy.optimize import least_squares

    [units] = job["hidden"]
    ones = np.ones((len(x), 1))
    inputs = np.hstack([x, ones])
    hidden_weight_count = units * inputs.shape[1]

    def compute_hidden(weights):
        return np.tanh(inputs @ weights[:hidden_weight_count].reshape(units, -1).T)

    def predict(weights):
        return compute_hidden(weights) @ weights[hidden_weight_count:-1] + weights[-1]

    def compute_jacobian(weights):
        outputs = compute_hidden(weights)
        deltas = (1 - outputs**2) * weights[hidden_weight_count:-1]
        return np.hstack([(deltas[:, :, None] * inputs[:, None, :]).reshape(len(x), -1), outputs, ones])

    def fit(epochs):
        start = np.random.default_rng(1).normal(0, inputs.shape[1] ** -0.5, hidden_weight_count + units + 1)
        result = least_squares(lambda w: predict(w) - y, start, compute_jacobian, method="lm", max_nfev=epochs)
        return result.njev, lambda: compute_rmse(predict(result.x))

    return fit


def create_least_squares_fit():
    from sklearn.linear_model import LinearRegression

    def fit(_):
        model = LinearRegression().fit(x, y)
        return 1, lambda: compute_rmse(model.predict(x))

    return fit


def create_convolution_fit():
    import torch
    from torch import nn

    torch.set_num_threads(job["threads"])
    layout = {"memory_format": torch.channels_last}
    images = torch.from_numpy(x / 255).float().reshape(-1, 1, 28, 28).to(**layout)
    labels = torch.from_numpy(y).long()

    def fit(epochs):
        torch.manual_seed(1)
        modules = []
        for channels, filters in zip([1, *job["hidden"]], job["hidden"]):
            modules += [nn.Conv2d(channels, filters, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)]
        side = 28 >> len(job["hidden"])
        model = nn.Sequential(*modules, nn.Flatten(), nn.Linear(filters * side**2, 10)).to(**layout)
        optimizer = torch.optim.Adam(model.parameters(), 0.001, fused=True)
        for _ in range(epochs):
            for batch in torch.randperm(len(x)).split(64):
                optimizer.zero_grad()
                nn.functional.cross_entropy(model(images[batch]), labels[batch]).backward()
                optimizer.step()
        return epochs, lambda: float((model(images).argmax(1) != labels).float().mean())

    return fit


fit = {
    "lbfgs": create_lbfgs_fit,
    "levenbergMarquardt": create_levenberg_marquardt_fit,
    "leastSquares": create_least_squares_fit,
    "adam": create_convolution_fit,
}[job["algorithm"]]()
threadpool_limits(job["threads"])
fit(1)
start = time.perf_counter()
steps, compute_error = fit(job["epochs"])
print(json.dumps({"seconds": (time.perf_counter() - start) / steps, "error": compute_error()}))
