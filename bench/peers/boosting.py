"""CatBoost and LightGBM with default settings, on one 75/25 split of a table.

boosting.py split JOB PREFIX     writes PREFIX.train.csv and PREFIX.test.csv, and prints the target, task and test labels
boosting.py fit LIBRARY SPLIT    trains on one thread, and prints the test predictions and the CPU time of `fit`
"""

import json
import sys
import time

import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.model_selection import train_test_split

from csv_table import read_table

MAX_NUMERIC_CLASS_COUNT = 10
# pandas' default list includes "None", which is a category in several tables.
MISSING_VALUE_OPTIONS = {"keep_default_na": False, "na_values": ["", "NA", "?"]}


def infer_task(labels):
    is_continuous = is_numeric_dtype(labels) and labels.nunique() > MAX_NUMERIC_CLASS_COUNT
    return "regression" if is_continuous else "classification"


def write_split(job_text, prefix):
    job = json.loads(job_text)
    if "targets" not in job:
        job |= {"targets": [pd.read_csv(job["file"], nrows=0).columns[-1]], "header": True}
    # Cells are read as text, so that they are written back unchanged.
    table, target = read_table(job, dtype=str, **MISSING_VALUE_OPTIONS)
    paths = {"train": f"{prefix}.train.csv", "test": f"{prefix}.test.csv"}
    train, test = train_test_split(table, test_size=0.25, random_state=0)
    train.to_csv(paths["train"], index=False)
    test.to_csv(paths["test"], index=False)
    task = job.get("task") or infer_task(parse_column(train[target]))
    return {**paths, "target": target, "task": task, "labels": test[target].tolist()}


def read_split(split):
    """Returns the training rows followed by the test rows, as text, and the number of training rows."""
    train, test = (pd.read_csv(split[name], dtype=str, **MISSING_VALUE_OPTIONS) for name in ("train", "test"))
    return pd.concat([train, test], ignore_index=True), len(train)


def parse_column(cells):
    try:
        return pd.to_numeric(cells)
    except ValueError:
        return cells


def create_catboost(inputs, categorical_columns, has_classes):
    from catboost import CatBoostClassifier, CatBoostRegressor

    model_class = CatBoostClassifier if has_classes else CatBoostRegressor
    model = model_class(cat_features=categorical_columns, thread_count=1, verbose=0, allow_writing_files=False)
    return model, inputs.fillna(dict.fromkeys(categorical_columns, ""))


def create_lightgbm(inputs, categorical_columns, has_classes):
    from lightgbm import LGBMClassifier, LGBMRegressor

    model = (LGBMClassifier if has_classes else LGBMRegressor)(n_jobs=1, verbose=-1)
    inputs = inputs.astype(dict.fromkeys(categorical_columns, "category"))
    # LightGBM rejects column names that contain JSON punctuation.
    return model, inputs.set_axis([f"x{index}" for index in range(inputs.shape[1])], axis="columns")


def fit_and_predict(library, split_text):
    split = json.loads(split_text)
    has_classes = split["task"] == "classification"
    table, train_row_count = read_split(split)
    target = split["target"]
    # Classes keep their spelling ("1.0"), as they do in `mlp predict`.
    labels = table[target] if has_classes else pd.to_numeric(table[target])
    inputs = table.drop(columns=target).apply(parse_column)
    create_model = {"catboost": create_catboost, "lightgbm": create_lightgbm}[library]
    model, inputs = create_model(inputs, list(inputs.select_dtypes(exclude="number")), has_classes)
    start = time.process_time()
    model.fit(inputs.iloc[:train_row_count], labels.iloc[:train_row_count])
    cpu_seconds = time.process_time() - start
    test_inputs = inputs.iloc[train_row_count:]
    result = {"cpuSeconds": cpu_seconds, "predictions": model.predict(test_inputs).ravel().tolist()}
    if has_classes:
        result |= {"classes": model.classes_.tolist(), "probabilities": model.predict_proba(test_inputs).tolist()}
    return result


COMMANDS = {"split": write_split, "fit": fit_and_predict}
print(json.dumps(COMMANDS[sys.argv[1]](*sys.argv[2:])))
