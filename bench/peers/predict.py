"""Print onnxruntime's minimum time in seconds to predict all rows, at its fastest batch size."""

import sys
import timeit

import numpy as np
import onnxruntime

model, file, threads = sys.argv[1:]
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = int(threads)
session = onnxruntime.InferenceSession(model, options)
[inputs] = session.get_inputs()
rows = np.ascontiguousarray(np.fromfile(file, np.float32).reshape(-1, inputs.shape[1] + 1)[:, :-1])


def predict(size):
    for start in range(0, len(rows), size):
        session.run(["probabilities"], {inputs.name: rows[start : start + size]})


print(min(min(timeit.repeat(lambda: predict(size), number=1, repeat=5)) for size in (1024, len(rows))))
