//go:build arm64 && !noasm && !ravel_portable

#include "textflag.h"
#include "../../../../data/simd/neon_arm64.h"

#define VALUES R0
#define MASK   R1
#define CELLS  R2
#define SUMS   R3
#define COUNTS R4

// READ32 and READ64 put the next 8 values in V0 to V3, as doubles.
#define READ32 \
	VLD1.P 32(VALUES), [V4.S4, V5.S4]; \
	VFCVTL_D2(4, 0);                   \
	VFCVTL2_D2(4, 1);                  \
	VFCVTL_D2(5, 2);                   \
	VFCVTL2_D2(5, 3)

#define READ64 VLD1.P 64(VALUES), [V0.D2, V1.D2, V2.D2, V3.D2]

// RESTRICT clears the lanes of two vectors of doubles whose flags, of 32 bits each, are clear.
#define RESTRICT(flags, low, high) \
	VZIP1 flags.S4, flags.S4, V10.S4; \
	VZIP2 flags.S4, flags.S4, V11.S4; \
	VAND  V10.B16, low.B16, low.B16;  \
	VAND  V11.B16, high.B16, high.B16

// CHOOSE puts all ones in V4 to V7 for the values in V0 to V3 that count, and makes the others 0.
#define CHOOSE(chosen) \
	VFCMEQ_D2(0, 0, 4);            \
	VFCMEQ_D2(1, 1, 5);            \
	VFCMEQ_D2(2, 2, 6);            \
	VFCMEQ_D2(3, 3, 7);            \
	CBZ    MASK, chosen;           \
	VLD1.P 8(MASK), [V8.B8];       \
	VCMTST V8.B8, V8.B8, V8.B8;    \
	VZIP1  V8.B16, V8.B16, V8.B16; \
	VZIP2  V8.H8, V8.H8, V9.H8;    \
	VZIP1  V8.H8, V8.H8, V8.H8;    \
	RESTRICT(V8, V4, V5);          \
	RESTRICT(V9, V6, V7);          \
chosen:                            \
	VAND   V4.B16, V0.B16, V0.B16; \
	VAND   V5.B16, V1.B16, V1.B16; \
	VAND   V6.B16, V2.B16, V2.B16; \
	VAND   V7.B16, V3.B16, V3.B16

// ADD_TO adds V0 to V3 to four totals.
#define ADD_TO(a, b, c, d) VFADD_D2(0, a, a); VFADD_D2(1, b, b); VFADD_D2(2, c, c); VFADD_D2(3, d, d)

#define CLEAR(a, b, c, d) VMOVI $0, a.B16; VMOVI $0, b.B16; VMOVI $0, c.B16; VMOVI $0, d.B16

// A run has 16 totals, in V16 to V23. They are joined in the order of the amd64 kernels, to give the same bits.
#define CLEAR_TOTALS CLEAR(V16, V17, V18, V19); CLEAR(V20, V21, V22, V23)

#define STORE_TOTALS \
	VFADD_D2(18, 16, 16); VFADD_D2(19, 17, 17); \
	VFADD_D2(20, 16, 16); VFADD_D2(21, 17, 17); \
	VFADD_D2(22, 16, 16); VFADD_D2(23, 17, 17); \
	VST1 [V16.D2, V17.D2], (SUMS)

// COUNT adds the chosen lanes to V24. All ones is -1.
#define COUNT \
	VADD V5.D2, V4.D2, V4.D2; \
	VADD V7.D2, V6.D2, V6.D2; \
	VADD V6.D2, V4.D2, V4.D2; \
	VSUB V4.D2, V24.D2, V24.D2

// SUM leaves the count in R5.
#define SUM(read) \
	CLEAR_TOTALS;                 \
	VMOVI $0, V24.B16;            \
loop:                             \
	read;                         \
	CHOOSE(first);                \
	COUNT;                        \
	ADD_TO(16, 17, 18, 19);       \
	read;                         \
	CHOOSE(second);               \
	COUNT;                        \
	ADD_TO(20, 21, 22, 23);       \
	SUBS  $16, CELLS;             \
	BGT   loop;                   \
	STORE_TOTALS;                 \
	VADDP V24.D2, V24.D2, V24.D2; \
	VMOV  V24.D[0], R5

#define SUM_ALL(read) \
	CLEAR_TOTALS;           \
loop:                       \
	read;                   \
	ADD_TO(16, 17, 18, 19); \
	read;                   \
	ADD_TO(20, 21, 22, 23); \
	SUBS $16, CELLS;        \
	BGT  loop;              \
	STORE_TOTALS

// UNCOUNT takes 1 from the counts that were not chosen, which is to add the inverse of the choice. V24 is all ones.
#define UNCOUNT(chosen, counts) \
	VEOR V24.B16, chosen.B16, chosen.B16; \
	VADD chosen.D2, counts.D2, counts.D2

#define ADD_EACH(read) \
	VMOVI  $255, V24.B16;                                \
loop:                                                    \
	read;                                                \
	CHOOSE(chosen);                                      \
	VLD1   (SUMS), [V16.D2, V17.D2, V18.D2, V19.D2];     \
	ADD_TO(16, 17, 18, 19);                              \
	VST1.P [V16.D2, V17.D2, V18.D2, V19.D2], 64(SUMS);   \
	VLD1   (COUNTS), [V20.D2, V21.D2, V22.D2, V23.D2];   \
	UNCOUNT(V4, V20);                                    \
	UNCOUNT(V5, V21);                                    \
	UNCOUNT(V6, V22);                                    \
	UNCOUNT(V7, V23);                                    \
	VST1.P [V20.D2, V21.D2, V22.D2, V23.D2], 64(COUNTS); \
	SUBS   $8, CELLS;                                    \
	BGT    loop

// func sum32NEON(values *float32, mask *uint8, n int, sums *[4]float64) int64
TEXT ·sum32NEON(SB), NOSPLIT, $0-40
	MOVD values+0(FP), VALUES
	MOVD mask+8(FP), MASK
	MOVD n+16(FP), CELLS
	MOVD sums+24(FP), SUMS
	SUM(READ32)
	MOVD R5, ret+32(FP)
	RET

// func sum64NEON(values *float64, mask *uint8, n int, sums *[4]float64) int64
TEXT ·sum64NEON(SB), NOSPLIT, $0-40
	MOVD values+0(FP), VALUES
	MOVD mask+8(FP), MASK
	MOVD n+16(FP), CELLS
	MOVD sums+24(FP), SUMS
	SUM(READ64)
	MOVD R5, ret+32(FP)
	RET

// func sumAll32NEON(values *float32, n int, sums *[4]float64)
TEXT ·sumAll32NEON(SB), NOSPLIT, $0-24
	MOVD values+0(FP), VALUES
	MOVD n+8(FP), CELLS
	MOVD sums+16(FP), SUMS
	SUM_ALL(READ32)
	RET

// func sumAll64NEON(values *float64, n int, sums *[4]float64)
TEXT ·sumAll64NEON(SB), NOSPLIT, $0-24
	MOVD values+0(FP), VALUES
	MOVD n+8(FP), CELLS
	MOVD sums+16(FP), SUMS
	SUM_ALL(READ64)
	RET

// func addEach32NEON(values *float32, mask *uint8, n int, sums *float64, counts *int64)
TEXT ·addEach32NEON(SB), NOSPLIT, $0-40
	MOVD values+0(FP), VALUES
	MOVD mask+8(FP), MASK
	MOVD n+16(FP), CELLS
	MOVD sums+24(FP), SUMS
	MOVD counts+32(FP), COUNTS
	ADD_EACH(READ32)
	RET

// func addEach64NEON(values *float64, mask *uint8, n int, sums *float64, counts *int64)
TEXT ·addEach64NEON(SB), NOSPLIT, $0-40
	MOVD values+0(FP), VALUES
	MOVD mask+8(FP), MASK
	MOVD n+16(FP), CELLS
	MOVD sums+24(FP), SUMS
	MOVD counts+32(FP), COUNTS
	ADD_EACH(READ64)
	RET
