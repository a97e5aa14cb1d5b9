"""AArch64 NEON instructions, by mnemonic (`sqrdmulh`) and by intrinsic (`vqrdmulhq_s32`).

Lanes are as wide as the int16 or int32 arrays passed in, and otherwise 32 bits; `bits=` says so
outright. With `qc=True` the answer is (result, flag). The flag is 1 for each element that would
set FPSR.QC, so the real, sticky bit is `flag.any()`.

>>> sqrdmulh(-32768, -32768, bits=16, qc=True)
(32767, 1)
"""

# ruff: noqa: F403
from requant.neon.convert import *
from requant.neon.integer import *
from requant.neon.intrinsics import *
