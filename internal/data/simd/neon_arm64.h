// The NEON instructions that Go's assembler lacks. Operands are the numbers of vector registers, in Go's
// order: the result comes last. The suffix is the arrangement of the result.
//
// Go's build cache does not see a header in another package's folder, so build with -a after changing this one.

#define NEON2(code, n, d)    WORD $((code) | (n)<<5 | (d))
#define NEON3(code, m, n, d) WORD $((code) | (m)<<16 | (n)<<5 | (d))

#define VFADD_S4(m, n, d) NEON3(0x4E20D400, m, n, d)
#define VFADD_D2(m, n, d) NEON3(0x4E60D400, m, n, d)
#define VFMUL_S4(m, n, d) NEON3(0x6E20DC00, m, n, d)
#define VFMUL_D2(m, n, d) NEON3(0x6E60DC00, m, n, d)

// All ones where n == m, and where n > m. Neither holds for a NaN.
#define VFCMEQ_D2(m, n, d) NEON3(0x4E60E400, m, n, d)
#define VFCMGT_D2(m, n, d) NEON3(0x6EE0E400, m, n, d)

// Floats of signed integers.
#define VSCVTF_S4(n, d) NEON2(0x4E21D800, n, d)

// The low half of n, or with 2 the high half, at twice the width: signed integers, and floats.
#define VSXTL_S4(n, d)   NEON2(0x0F10A400, n, d)
#define VSXTL2_S4(n, d)  NEON2(0x4F10A400, n, d)
#define VFCVTL_D2(n, d)  NEON2(0x0E617800, n, d)
#define VFCVTL2_D2(n, d) NEON2(0x4E617800, n, d)
