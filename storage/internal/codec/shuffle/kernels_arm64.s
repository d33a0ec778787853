//go:build arm64 && !noasm && !ravel_portable

#include "textflag.h"

#define DST    R0
#define PLANES R1
#define FIRST  R2
#define CELLS  R3

// PLANE points a register at the first cell's byte in a plane. A slice takes 24 bytes.
#define PLANE(number, to) \
	MOVD (24*number)(PLANES), to; \
	ADD  FIRST, to

// func interleave2NEON(dst []byte, planes [][]byte, first, n int)
TEXT ·interleave2NEON(SB), NOSPLIT, $0-64
	MOVD dst_base+0(FP), DST
	MOVD planes_base+24(FP), PLANES
	MOVD first+48(FP), FIRST
	MOVD n+56(FP), CELLS
	PLANE(0, R4)
	PLANE(1, R5)

loop:
	VLD1.P 16(R4), [V0.B16]
	VLD1.P 16(R5), [V1.B16]
	VST2.P [V0.B16, V1.B16], 32(DST)
	SUBS   $16, CELLS
	BGT    loop
	RET

// func interleave4NEON(dst []byte, planes [][]byte, first, n int)
TEXT ·interleave4NEON(SB), NOSPLIT, $0-64
	MOVD dst_base+0(FP), DST
	MOVD planes_base+24(FP), PLANES
	MOVD first+48(FP), FIRST
	MOVD n+56(FP), CELLS
	PLANE(0, R4)
	PLANE(1, R5)
	PLANE(2, R6)
	PLANE(3, R7)

loop:
	VLD1.P 16(R4), [V0.B16]
	VLD1.P 16(R5), [V1.B16]
	VLD1.P 16(R6), [V2.B16]
	VLD1.P 16(R7), [V3.B16]
	VST4.P [V0.B16, V1.B16, V2.B16, V3.B16], 64(DST)
	SUBS   $16, CELLS
	BGT    loop
	RET

// PAIR joins 16 bytes of two planes, since a store interleaves at most four vectors.
#define PAIR(even, odd, low, high) \
	VLD1.P 16(even), [V16.B16];        \
	VLD1.P 16(odd), [V17.B16];         \
	VZIP1  V17.B16, V16.B16, low.B16;  \
	VZIP2  V17.B16, V16.B16, high.B16

// func interleave8NEON(dst []byte, planes [][]byte, first, n int)
TEXT ·interleave8NEON(SB), NOSPLIT, $0-64
	MOVD dst_base+0(FP), DST
	MOVD planes_base+24(FP), PLANES
	MOVD first+48(FP), FIRST
	MOVD n+56(FP), CELLS
	PLANE(0, R4)
	PLANE(1, R5)
	PLANE(2, R6)
	PLANE(3, R7)
	PLANE(4, R8)
	PLANE(5, R9)
	PLANE(6, R10)
	PLANE(7, R11)

loop:
	PAIR(R4, R5, V0, V4)
	PAIR(R6, R7, V1, V5)
	PAIR(R8, R9, V2, V6)
	PAIR(R10, R11, V3, V7)
	VST4.P [V0.H8, V1.H8, V2.H8, V3.H8], 64(DST)
	VST4.P [V4.H8, V5.H8, V6.H8, V7.H8], 64(DST)
	SUBS   $16, CELLS
	BGT    loop
	RET
