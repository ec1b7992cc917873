@ Expressions, data directives and symbols give GNU as's bytes and relocations.
@ RUN: thimble as -mcpu=cortex-m4 %s -o %t.o && arm-none-eabi-as -mcpu=cortex-m4 %s -o %t.gnu.o
@ RUN: %same-code %t.o %t.gnu.o
@ RUN: llvm-readelf -s %t.o | FileCheck %s

	.data
start:	.word	1 + 2 * 3, (1 + 2) * 3, 1 | 2 + 4, 7 / 2, -7 / 2, 7 % 4, 1 << 4 + 1, ~0 ^ 5, !0, !3
	.word	1 == 1, 1 != 1, 2 > 1 && 1 < 2, 0 || 0, 0b101, 017, 0xFF, 'a, '\n', ';'
	.byte	end - start, (end - start) >> 8, -128, 255
	.short	later, later * 2
	.quad	0x123456789abcdef0
	.ascii	"a;b@c", "\t\101\x41\\\""
	.asciz	"one", "two"
	.float	1.5, -0.1
	.double	1e100
	.uleb128 300, end - start
	.sleb128 -300, start - end
	.balign	8, 0xee
	.fill	3, 2, 0x1234
	.space	later - 5, 1
	.word	external + 4, external - ., start, 1f, . - start
1:	.org	. + 3, 0x55
	.equ	later, 7
	count = 0
	count = count + 1
	.byte	count
	count = count + 1
	.byte	count
end:

	.bss
	.space	1000000
	.lcomm	hidden_buffer, 12
	.comm	shared_buffer, 64, 8
@ CHECK-DAG: 000f4240 12 OBJECT LOCAL DEFAULT {{[0-9]+}} hidden_buffer
@ CHECK-DAG: 00000008 64 OBJECT GLOBAL DEFAULT COM shared_buffer

	.text
	.syntax	unified
	.fpu	fpv4-sp-d16
	.thumb
	.globl	handler
	.type	handler, %function
handler: bx lr
	.size	handler, . - handler
	.weak	other_handler
	.thumb_set other_handler, handler
	.hidden	other_handler
@ CHECK-DAG: 00000001 2 FUNC GLOBAL DEFAULT [[TEXT:[0-9]+]] handler
@ CHECK-DAG: 00000001 2 FUNC WEAK HIDDEN [[TEXT]] other_handler

	.section .vectors, "a", %progbits
	.word	handler, other_handler

	ldr	r0, [r1, #far]
	far = 2000

	.balign	4
	vldr	s0, =0x12345678
	vldr	s1, =external
	vldr	s2, =0x3f800000
	.ltorg
