"""Time and peak memory of `requant replay` on a network with the layers of MobileNet v2.

The target is 30 s and 2 GiB for its 6.7 million outputs, once the simulator is built.
"""

import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tabulate import tabulate

# expansion, channels, repeats, stride of the first
STAGES = [(1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1)]
STAGES += [(6, 160, 3, 2), (6, 320, 1, 1)]
RUNTIMES = ("tflite-micro", "litert-reference", "litert-optimized", "litert-xnnpack")


def mobilenet(path):
    net = runpy.run_path(Path(__file__).parents[1] / "replay" / "tflite_builder.py")["Net"]()
    window, relu6 = {"taps": (3, 3)}, {"activation": "relu6"}
    x, depth = net.input([1, 224, 224, 3], "int8", 0.02), 32
    x = net.layer("conv", x, depth, strides=(2, 2), **window, **relu6)
    for expansion, channels, repeats, first in STAGES:
        for stride in [first] + [1] * (repeats - 1):
            if expansion > 1:
                x = net.layer("conv", x, depth * expansion, **relu6)
            x = net.layer("depthwise", x, depth * expansion, strides=(stride,) * 2, **window)
            x, depth = net.layer("conv", x, channels), channels
    x = net.layer("conv", x, 1280, **relu6)
    net.layer("fully connected", net.layer("depthwise", x, 1280, strides=(7, 7)), 1000)
    return net.save(path)


def measure(network, runtime, inferences):
    command = [sys.executable, "-m", "requant_tb", "replay", network, "--json"]
    command += ["--runtime", runtime, "--inferences", str(inferences)]
    start = time.perf_counter()
    with subprocess.Popen(
        command, cwd=network.parent, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        result = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    assert result["mismatches"] == 0
    seconds = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return runtime, result["cases"], *seconds, usage.ru_maxrss >> 10


def main():
    with tempfile.TemporaryDirectory() as folder:
        network = mobilenet(Path(folder, "mobilenet.tflite"))
        measure(network, "litert-optimized", 1)  # builds the simulator
        rows = [measure(network, runtime, 1) for runtime in RUNTIMES]
        rows.append(measure(network, "litert-optimized", 10))
    headers = ("replay on", "outputs", "seconds", "CPU seconds", "MiB, largest process")
    print(tabulate(rows, headers, intfmt=",", floatfmt=".1f"))


if __name__ == "__main__":
    main()
