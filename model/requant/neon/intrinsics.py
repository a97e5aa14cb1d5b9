"""Each instruction under the names of `arm_neon.h`. The suffix fixes the lane width.

Operands broadcast, so the `q` and `_n` forms are the same function as the plain one.
"""

from functools import partial

from requant.neon import convert, integer

vqadd_s16 = vqaddq_s16 = partial(integer.sqadd, bits=16)
vqadd_s32 = vqaddq_s32 = partial(integer.sqadd, bits=32)
vqdmulh_s16 = vqdmulhq_s16 = partial(integer.sqdmulh, bits=16)
vqdmulh_n_s16 = vqdmulhq_n_s16 = vqdmulh_s16
vqdmulh_s32 = vqdmulhq_s32 = partial(integer.sqdmulh, bits=32)
vqdmulh_n_s32 = vqdmulhq_n_s32 = vqdmulh_s32
vqrdmulh_s16 = vqrdmulhq_s16 = partial(integer.sqrdmulh, bits=16)
vqrdmulh_n_s16 = vqrdmulhq_n_s16 = vqrdmulh_s16
vqrdmulh_s32 = vqrdmulhq_s32 = partial(integer.sqrdmulh, bits=32)
vqrdmulh_n_s32 = vqrdmulhq_n_s32 = vqrdmulh_s32
vqrdmlah_s16 = vqrdmlahq_s16 = partial(integer.sqrdmlah, bits=16)
vqrdmlah_s32 = vqrdmlahq_s32 = partial(integer.sqrdmlah, bits=32)
vshl_s16 = vshlq_s16 = partial(integer.sshl, bits=16)
vshl_s32 = vshlq_s32 = partial(integer.sshl, bits=32)
vrshl_s16 = vrshlq_s16 = partial(integer.srshl, bits=16)
vrshl_s32 = vrshlq_s32 = partial(integer.srshl, bits=32)
vqshl_s16 = vqshlq_s16 = partial(integer.sqshl, bits=16)
vqshl_s32 = vqshlq_s32 = partial(integer.sqshl, bits=32)
vqrshl_s16 = vqrshlq_s16 = partial(integer.sqrshl, bits=16)
vqrshl_s32 = vqrshlq_s32 = partial(integer.sqrshl, bits=32)

vqmovn_s16 = partial(integer.sqxtn, bits=16)
vqmovn_s32 = partial(integer.sqxtn, bits=32)
vqmovun_s16 = partial(integer.sqxtun, bits=16)
vqmovun_s32 = partial(integer.sqxtun, bits=32)
vqrshrn_n_s16 = partial(integer.sqrshrn, bits=16)
vqrshrn_n_s32 = partial(integer.sqrshrn, bits=32)
vqrshrun_n_s16 = partial(integer.sqrshrun, bits=16)
vqrshrun_n_s32 = partial(integer.sqrshrun, bits=32)

vcvtn_s32_f32 = vcvtnq_s32_f32 = convert.fcvtns
vcvta_s32_f32 = vcvtaq_s32_f32 = convert.fcvtas
vcvt_s32_f32 = vcvtq_s32_f32 = convert.fcvtzs
