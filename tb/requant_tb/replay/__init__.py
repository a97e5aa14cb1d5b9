"""From a network file to a verdict.

record       the real runtime runs in a child process ─► a `Layer` for each quantized layer
runtimes     the table of who rounds how ─► a `Job`, which has the integer parameters
compare      runtime against golden model against RTL
demands      what the network asks of hardware; `gaps` is what it never asked
report, page and export say so
"""
