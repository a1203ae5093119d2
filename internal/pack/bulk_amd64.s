#include "textflag.h"

// These loops wait for memory, not for arithmetic, so all but one use only SSE2, which every amd64 has. Each takes whole rounds of 64
// bytes of its narrower side, and at least one.

// func streamRounds(dst, src unsafe.Pointer, rounds int)
TEXT ·streamRounds(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rounds+16(FP), CX

loop:
	PREFETCHT1 2048(SI) // the processor's own prefetching stops at the end of each page
	MOVOU  0(SI), X0
	MOVOU  16(SI), X1
	MOVOU  32(SI), X2
	MOVOU  48(SI), X3
	MOVNTO X0, 0(DI)
	MOVNTO X1, 16(DI)
	MOVNTO X2, 32(DI)
	MOVNTO X3, 48(DI)
	ADDQ   $64, SI
	ADDQ   $64, DI
	DECQ   CX
	JNZ    loop
	SFENCE
	RET

// func streamRoundsAVX512(dst, src unsafe.Pointer, rounds int)
TEXT ·streamRoundsAVX512(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rounds+16(FP), CX

loop:
	PREFETCHT1 2048(SI)
	VMOVDQU64  (SI), Z0
	VMOVNTDQ   Z0, (DI)
	ADDQ       $64, SI
	ADDQ       $64, DI
	DECQ       CX
	JNZ        loop
	SFENCE
	VZEROUPPER
	RET

// Narrows four float64s, and notes in X5 whether any has become infinite.
#define NARROW(from, to) \
	MOVUPD   from(SI), X0      \
	MOVUPD   (from+16)(SI), X1 \
	CVTPD2PS X0, X0            \
	CVTPD2PS X1, X1            \
	MOVLHPS  X1, X0            \
	MOVUPS   X0, to(DI)        \
	PSLLL    $1, X0            \
	PCMPEQL  X4, X0            \
	POR      X0, X5

// func narrowRounds(dst, src unsafe.Pointer, rounds int) (infinite bool)
TEXT ·narrowRounds(SB), NOSPLIT, $0-25
	MOVQ    dst+0(FP), DI
	MOVQ    src+8(FP), SI
	MOVQ    rounds+16(FP), CX
	PCMPEQL X4, X4
	PSLLL   $24, X4 // an infinity, shifted left to drop its sign
	PXOR    X5, X5

loop:
	PREFETCHT1 2048(SI)
	PREFETCHT1 2112(SI)
	PREFETCHT0 1024(DI)
	NARROW(0, 0)
	NARROW(32, 16)
	NARROW(64, 32)
	NARROW(96, 48)
	ADDQ     $128, SI
	ADDQ     $64, DI
	DECQ     CX
	JNZ      loop
	PMOVMSKB X5, AX
	TESTL    AX, AX
	SETNE    infinite+24(FP)
	RET

#define WIDEN(from, to) \
	MOVUPS   from(SI), X0 \
	CVTPS2PD X0, X1       \
	MOVHLPS  X0, X0       \
	CVTPS2PD X0, X0       \
	MOVUPD   X1, to(DI)   \
	MOVUPD   X0, (to+16)(DI)

// func widenRounds(dst, src unsafe.Pointer, rounds int)
TEXT ·widenRounds(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rounds+16(FP), CX

loop:
	PREFETCHT1 2048(SI)
	PREFETCHT1 2048(DI)
	PREFETCHT1 2112(DI)
	WIDEN(0, 0)
	WIDEN(16, 32)
	WIDEN(32, 64)
	WIDEN(48, 96)
	ADDQ $64, SI
	ADDQ $128, DI
	DECQ CX
	JNZ  loop
	RET
