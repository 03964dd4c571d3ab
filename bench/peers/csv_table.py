"""Reads the CSV file that a document's `data` describes."""

import pandas as pd


def read_table(job, **options):
    """Returns the rows that have a target, and the target's name. `options` override those of `read_csv`."""
    [target] = job["targets"]
    has_header = job.get("header", not target.startswith("column"))
    defaults = {"header": 0 if has_header else None, "na_values": "?", "skipinitialspace": True}
    table = pd.read_csv(job["file"], **defaults | options)
    if not has_header:
        table.columns = [f"column{index + 1}" for index in table.columns]
    return table.drop(columns=job.get("ignore", [])).dropna(subset=target), target
