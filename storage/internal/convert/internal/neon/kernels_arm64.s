//go:build arm64 && !noasm && !ravel_portable

#include "textflag.h"
#include "../../../../../internal/data/simd/neon_arm64.h"

#define DST   R0
#define SRC   R1
#define CELLS R2

// BEGIN puts the operands in every lane: the missing values in V16 and V17, whether they count in V18,
// the scale in V19 and the offset in V20.
#define BEGIN(floats) \
	MOVD dst_base+0(FP), DST;  \
	MOVD src_base+24(FP), SRC; \
	MOVD n+48(FP), CELLS;      \
	MOVD o+56(FP), R3;         \
	LDP  (R3), (R4, R5);       \
	LDP  16(R3), (R6, R7);     \
	MOVD 32(R3), R8;           \
	VDUP R4, V16.H8;           \
	VDUP R5, V17.H8;           \
	VDUP R6, V18.H8;           \
	VDUP R7, V19.floats;       \
	VDUP R8, V20.floats

#define SIGNED   VSXTL_S4(0, 4); VSXTL2_S4(0, 5)
#define UNSIGNED VUXTL V0.H4, V4.S4; VUXTL2 V0.H8, V5.S4

// READ puts 8 cells in V4 and V5 as singles, which hold them exactly, and all ones for the missing ones in V6 and V7.
#define READ(widen) \
	VLD1.P 16(SRC), [V0.H8];        \
	VCMEQ  V16.H8, V0.H8, V1.H8;    \
	VCMEQ  V17.H8, V0.H8, V2.H8;    \
	VORR   V2.B16, V1.B16, V1.B16;  \
	VAND   V18.B16, V1.B16, V1.B16; \
	VZIP1  V1.H8, V1.H8, V6.H8;     \
	VZIP2  V1.H8, V1.H8, V7.H8;     \
	widen;                          \
	VSCVTF_S4(4, 4);                \
	VSCVTF_S4(5, 5)

// The product is rounded before the sum, as in NumPy.
#define UNPACK_S4(v) VFMUL_S4(19, v, v); VFADD_S4(20, v, v)
#define UNPACK_D2(v) VFMUL_D2(19, v, v); VFADD_D2(20, v, v)

// All ones is a NaN, so OR masks a cell.
#define WRITE_SINGLES \
	UNPACK_S4(4);                  \
	UNPACK_S4(5);                  \
	VORR   V6.B16, V4.B16, V4.B16; \
	VORR   V7.B16, V5.B16, V5.B16; \
	VST1.P [V4.S4, V5.S4], 32(DST)

// WRITE_DOUBLES writes the 4 cells of one vector of singles.
#define WRITE_DOUBLES(singles, missing) \
	VFCVTL_D2(singles, 0);                \
	VFCVTL2_D2(singles, 1);               \
	UNPACK_D2(0);                         \
	UNPACK_D2(1);                         \
	VZIP1  missing.S4, missing.S4, V2.S4; \
	VZIP2  missing.S4, missing.S4, V3.S4; \
	VORR   V2.B16, V0.B16, V0.B16;        \
	VORR   V3.B16, V1.B16, V1.B16;        \
	VST1.P [V0.D2, V1.D2], 32(DST)

// func Int16ToFloat32(dst, src []byte, n int, o *[5]uint64) bool
TEXT ·Int16ToFloat32(SB), NOSPLIT, $0-65
	BEGIN(S4)

loop:
	READ(SIGNED)
	WRITE_SINGLES
	SUBS $8, CELLS
	BGT  loop
	MOVB ZR, ret+64(FP)
	RET

// func Uint16ToFloat32(dst, src []byte, n int, o *[5]uint64) bool
TEXT ·Uint16ToFloat32(SB), NOSPLIT, $0-65
	BEGIN(S4)

loop:
	READ(UNSIGNED)
	WRITE_SINGLES
	SUBS $8, CELLS
	BGT  loop
	MOVB ZR, ret+64(FP)
	RET

// func Int16ToFloat64(dst, src []byte, n int, o *[5]uint64) bool
TEXT ·Int16ToFloat64(SB), NOSPLIT, $0-65
	BEGIN(D2)

loop:
	READ(SIGNED)
	WRITE_DOUBLES(4, V6)
	WRITE_DOUBLES(5, V7)
	SUBS $8, CELLS
	BGT  loop
	MOVB ZR, ret+64(FP)
	RET

// func Uint16ToFloat64(dst, src []byte, n int, o *[5]uint64) bool
TEXT ·Uint16ToFloat64(SB), NOSPLIT, $0-65
	BEGIN(D2)

loop:
	READ(UNSIGNED)
	WRITE_DOUBLES(4, V6)
	WRITE_DOUBLES(5, V7)
	SUBS $8, CELLS
	BGT  loop
	MOVB ZR, ret+64(FP)
	RET
