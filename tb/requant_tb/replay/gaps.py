"""What a network did not exercise: faults that a design could have, and still pass its replay."""

from requant import ROUNDINGS
from requant_tb.replay.demands import NARROW_MULTIPLIERS, narrow_name
from requant_tb.replay.verdict import Replay

ADVICE = (
    "A clean replay is a weak test of hardware. `requant check` builds the cases that it lacks."
)


def not_exercised(replay: Replay) -> list[str]:
    needs, changes, events = replay.demands, replay.summed("changes"), replay.summed("events")
    rules = {job.rule for each in replay.layers for job in each.jobs}
    same = [name for name in ROUNDINGS if not changes[name] and {name} != rules]
    enough = [bits for bits in NARROW_MULTIPLIERS if not changes[narrow_name(bits)]]
    widest = max(needs.acc_bits, needs.bias_bits, needs.biased_bits)
    hidden = events["either bound"] / replay.total("cases")
    gaps = {
        f"the choice of rounding: the outputs also fit {', '.join(same)}": same,
        f"the multiplier's low bits: its top {min(enough, default=0)} are enough": enough,
        "a negative tie in the multiply": rules & {"double", "double_up"}
        and not events["negative tie in the multiply"],
        f"an accumulator or bias of more than {widest} bits": widest < 32,
        "a left shift": needs.shift_max <= 0,
        f"a right shift of more than {max(-needs.shift_min, 0)}": needs.shift_min > -31,
        "the activation clamp: it never cut more than the type does": not events[
            "activation clamp"
        ],
        "the low bound": not events["low bound"],
        "the high bound": not events["high bound"],
        f"the arithmetic of the {hidden:.0%} of outputs that sit on a bound": hidden >= 0.01,
        "idles and back-pressure": True,
    }
    return [text for text, holds in gaps.items() if holds]
