"""From an AIMET encodings file to expected outputs and the unit's register writes."""

import json
import tempfile
from pathlib import Path

import numpy as np

import requant
from requant import bridge, qnn
from requant_tb import registers

ENCODINGS = [
    {"name": "input", "output_dtype": "uint8", "y_scale": 0.0086, "y_zero_point": 102},
    {"name": "weight", "output_dtype": "int8", "y_scale": [0.0054, 0.0051], "axis": 0},
    {"name": "output", "output_dtype": "uint8", "y_scale": 0.005, "y_zero_point": 128},
]

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "model.encodings")
    path.write_text(json.dumps({"version": "2.0.0", "encodings": ENCODINGS}))
    source, weight, output = qnn.read_encodings(path).values()

x = np.array([[0.3, -0.7, 1.1]])
w = np.array([[0.5, 0.1, 0.2], [-0.3, 0.6, 0.1]])
centred = source.quantize(x, ties="even").astype(np.int32) - bridge.describe(source).zero_point
acc = centred @ weight.quantize(w, ties="even").T

layer = bridge.requantize_arguments(source, weight, output)
codes = requant.requantize(acc, **layer)
print("codes", codes, "stand for", output.dequantize(codes), "and the float layer gives", x @ w.T)
assert np.allclose(output.dequantize(codes), x @ w.T, atol=0.01)

for address, word in registers.writes(**layer):
    print(f"write {address:#06x} = {word:#010x}")
