"""scikit-learn's default MLP behind median imputation, standardisation and one-hot encoding.

pipeline.py tables DIRECTORY       writes scikit-learn's bundled datasets as CSV, and lists them
pipeline.py split JOB DIRECTORY    splits a table at random, writes each split, and prints its labels and predictions
pipeline.py fit FILE TARGET        does what `mlp train` does on a classification table
pipeline.py search JOB             runs RandomizedSearchCV over the job's space, and prints its seconds and score
"""

import json
import sys
import time

import numpy as np
import pandas as pd
from scipy.stats import loguniform
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, RandomizedSearchCV, StratifiedKFold, train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from csv_table import read_table


def create_pipeline(task, seed):
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    encoder = make_column_transformer((numbers, make_column_selector(dtype_include="number")), remainder=categories)
    if task == "classification":
        return make_pipeline(encoder, MLPClassifier(random_state=seed))
    return make_pipeline(encoder, TransformedTargetRegressor(MLPRegressor(random_state=seed), transformer=StandardScaler()))


def write_tables(directory):
    from sklearn import datasets

    def generate_friedman(make, noise):
        x, y = make(n_samples=1500, noise=noise, random_state=0)
        return pd.DataFrame(x).add_prefix("x").assign(target=y)

    def load_frame(load):
        return load(as_frame=True).frame

    tables = {
        "breast-cancer": (load_frame(datasets.load_breast_cancer), "classification"),
        "digits": (load_frame(datasets.load_digits), "classification"),
        "iris": (load_frame(datasets.load_iris), "classification"),
        "wine": (load_frame(datasets.load_wine), "classification"),
        "diabetes": (load_frame(datasets.load_diabetes), "regression"),
        "friedman1": (generate_friedman(datasets.make_friedman1, 1), "regression"),
        "friedman3": (generate_friedman(datasets.make_friedman3, 0.1), "regression"),
    }
    for name, (table, _) in tables.items():
        table.to_csv(f"{directory}/{name}.csv", index=False)
    return [{"file": f"{directory}/{name}.csv", "targets": ["target"], "task": task} for name, (_, task) in tables.items()]


def evaluate_splits(job_text, directory):
    job = json.loads(job_text)
    table, target = read_table(job)
    results = []
    for seed in range(job["splits"]):
        train, test = train_test_split(table, test_size=0.25, random_state=seed)
        paths = {name: f"{directory}/{name}{seed}.csv" for name in ("train", "test")}
        train.to_csv(paths["train"], index=False)
        test.drop(columns=target).to_csv(paths["test"], index=False)
        model = create_pipeline(job["task"], seed).fit(train.drop(columns=target), train[target])
        predictions = np.asarray(model.predict(test.drop(columns=target)))
        results.append({**paths, "labels": test[target].tolist(), "predictions": predictions.tolist()})
    return results


def fit_and_score(file, target):
    table = pd.read_csv(file)
    train, test = train_test_split(table, test_size=0.15, random_state=0)
    model = create_pipeline("classification", 0).fit(train.drop(columns=target), train[target])
    return model.score(test.drop(columns=target), test[target])


def run_search(job_text):
    job = json.loads(job_text)
    space = job["search"]
    table, target = read_table(job)
    train, _ = train_test_split(table, test_size=0.1, random_state=0)
    has_classes = job["task"] == "classification"
    distributions = {
        "hidden_layer_sizes": [(width,) * depth for depth in space["depth"] for width in space["width"]],
        "activation": space["activation"],
        "learning_rate_init": loguniform(space["learningRate"]["min"], space["learningRate"]["max"]),
        "batch_size": space["batchSize"],
        "alpha": loguniform(space["weightDecay"]["min"], space["weightDecay"]["max"]),
        "max_iter": [space["epochs"]],
    }
    prefix = "mlpclassifier__" if has_classes else "transformedtargetregressor__regressor__"
    searcher = RandomizedSearchCV(
        create_pipeline(job["task"], 0),
        {prefix + name: values for name, values in distributions.items()},
        n_iter=space["trials"],
        cv=(StratifiedKFold if has_classes else KFold)(space["folds"], shuffle=True, random_state=0),
        n_jobs=-1,
        random_state=0,
    )
    start = time.perf_counter()
    searcher.fit(train.drop(columns=target), train[target])
    return {"seconds": time.perf_counter() - start, "score": searcher.best_score_}


COMMANDS = {"tables": write_tables, "split": evaluate_splits, "fit": fit_and_score, "search": run_search}
print(json.dumps(COMMANDS[sys.argv[1]](*sys.argv[2:])))
