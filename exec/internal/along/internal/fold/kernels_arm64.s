//go:build arm64 && !noasm && !ravel_portable

#include "textflag.h"
#include "../../../../../internal/data/simd/neon_arm64.h"

// MOVE runs over the lanes. combine finds a in V0 and V1 and b in V2 and V3, and leaves its result in place of a.
#define MOVE(combine) \
	MOVD   to_base+0(FP), R0;      \
	MOVD   to_len+8(FP), R1;       \
	MOVD   a_base+24(FP), R2;      \
	MOVD   b_base+48(FP), R3;      \
loop:                              \
	VLD1.P 32(R2), [V0.D2, V1.D2]; \
	VLD1.P 32(R3), [V2.D2, V3.D2]; \
	combine;                       \
	VST1.P [V0.D2, V1.D2], 32(R0); \
	SUBS   $4, R1;                 \
	BGT    loop

// TAKE_B replaces a where V4 and V5 say that b wins, and where a is NaN.
// FMINNM and FMAXNM would not do: unlike the twin, they put -0 before 0, and do not skip a signalling NaN.
#define TAKE_B \
	VFCMEQ_D2(0, 0, 6);          \
	VFCMEQ_D2(1, 1, 7);          \
	VBIT V4.B16, V2.B16, V0.B16; \
	VBIT V5.B16, V3.B16, V1.B16; \
	VBIF V6.B16, V2.B16, V0.B16; \
	VBIF V7.B16, V3.B16, V1.B16

#define SUM      VFADD_D2(2, 0, 0); VFADD_D2(3, 1, 1)
#define LEAST    VFCMGT_D2(2, 0, 4); VFCMGT_D2(3, 1, 5); TAKE_B
#define GREATEST VFCMGT_D2(0, 2, 4); VFCMGT_D2(1, 3, 5); TAKE_B

// func addNEON(to, a, b []float64)
TEXT ·addNEON(SB), NOSPLIT, $0-72
	MOVE(SUM)
	RET

// func leastNEON(to, a, b []float64)
TEXT ·leastNEON(SB), NOSPLIT, $0-72
	MOVE(LEAST)
	RET

// func greatestNEON(to, a, b []float64)
TEXT ·greatestNEON(SB), NOSPLIT, $0-72
	MOVE(GREATEST)
	RET
