"""Run one branch-free integer function on Python ints, numpy arrays or a fused numba loop.

Nothing in this package knows any arithmetic. `term` records a function as a graph, `source` writes
the graph out as Python, `kernel` hands that to numba, and `run` chooses between them.
"""
