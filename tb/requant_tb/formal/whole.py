"""The whole proof of a design: its arithmetic, and its stream."""

from requant_tb.batch import Batch, Case
from requant_tb.design import Design
from requant_tb.formal.aig import Aig
from requant_tb.formal.arithmetic import Problem
from requant_tb.formal.outcome import Deadline, GaveUp, Outcome
from requant_tb.formal.specification import pieces
from requant_tb.formal.stream import Stream, socket
from requant_tb.usage import Usage


def prove(design: Design, usage: Usage, seconds: float = 60) -> Outcome:
    """Whether every result equals the model's: for all of the design's space, after any history."""
    deadline = Deadline(seconds)
    try:
        stream = Stream(Aig(), socket(design, seconds), design.lanes, usage, deadline)
        if case := arithmetic(stream, design, deadline):
            return refuted(case, design)
        if rule := stream.broken_rule(deadline):
            raise GaveUp(rule)  # this has no single beat to replay
        if not covered(stream, design, deadline):
            raise GaveUp("the ranges leave no case")
        if not stream.covered(deadline):
            raise GaveUp("no beat ever comes out")
    except GaveUp as reason:
        return Outcome("gave up", str(reason))
    return Outcome("proved", "every result equals the model's, whatever came before it")


def refuted(case: Case, design: Design) -> Outcome:
    beat = Batch.of_cases([case] * design.lanes)
    return Outcome("refuted", "the solver found a case that differs from the model", beat)


def arithmetic(
    stream: Stream, design: Design, deadline: Deadline, original: Stream | None = None
) -> Case | None:
    """A case for which the stream's function of a beat is not the model's, if there is one.

    A stream in the same graph that is known to be right, and is much like this one, saves time.
    """
    for piece in pieces(design.space):
        problem = Problem(stream.aig, design, piece)
        if problem.possible(stream.undefined(problem.columns), deadline):
            raise GaveUp("an X or an undriven wire can reach a register or a result")
        for word in stream.results(problem.columns):
            if original and problem.alike(word, original.results(problem.columns)[0], deadline):
                continue
            if case := problem.counterexample(word, deadline):
                return case
    return None


def covered(stream: Stream, design: Design, deadline: Deadline) -> bool:
    """Whether the assumptions of `arithmetic` admit a case, for every rounding and type."""
    problems = [Problem(stream.aig, design, piece) for piece in pieces(design.space)]
    return bool(problems) and all(
        problem.covered(stream.results(problem.columns)[0], deadline) for problem in problems
    )
