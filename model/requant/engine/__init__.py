"""Run one branch-free integer function on Python ints, numpy arrays or a fused numba loop.

Nothing in this package knows any arithmetic. `term` records a function as a graph, `source`
writes the graph out as Python, and `compiled` hands that to numba.
"""
