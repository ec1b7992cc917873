@ Aliases, variables and weak references give GNU as's bytes, relocations and bindings.
@ RUN: thimble as -mcpu=cortex-a9 %s -o %t.o && arm-none-eabi-as -W -mcpu=cortex-a9 %s -o %t.gnu.o
@ RUN: %same-code %t.o %t.gnu.o
@ RUN: llvm-readelf -S -s %t.o | FileCheck %s --implicit-check-not=_reference

	.syntax	unified
	.thumb
	.weak	replaceable
	.type	replaceable, %function
replaceable:
	movs	pc, lr
	.set	own, replaceable
	b	own
plain:	.set	weakened, plain
	b	weakened
	.word	own, weakened
	.weak	weakened

	.data
	.word	number, successor
	.set	successor, number + 1
	.set	number, 1
	.word	number, successor, place
	.set	number, 2
	.set	place, plain
	.word	number, successor, place
	.set	place, place + 4
	.word	place
	.eqv	formula, number + 1
	.set	number, 5
	.word	formula * 2
@ CHECK-DAG: 00000005 0 NOTYPE LOCAL DEFAULT ABS number

	.ifdef	optional
	.endif
	.weakref first_reference, optional
	.weakref second_reference, required
	.weakref third_reference, private
	.weakref fourth_reference, public
	.globl	public
	.word	first_reference, second_reference, required, third_reference, fourth_reference
private:
public:	.word	0
@ CHECK-DAG: WEAK DEFAULT UND optional
@ CHECK-DAG: GLOBAL DEFAULT UND required
@ CHECK-DAG: LOCAL DEFAULT {{[0-9]+}} private
@ CHECK-DAG: GLOBAL DEFAULT {{[0-9]+}} public

	.comm	buffer, 16, 4
	.comm	buffer, 4, 4
	.thumb_set in_rom, 0x1234
@ CHECK-DAG: 16 OBJECT GLOBAL DEFAULT COM buffer
@ CHECK-DAG: 00001235 0 FUNC LOCAL DEFAULT ABS in_rom

	.section .data1
	.word	1
	.section .rodata1
	.word	1
@ CHECK-DAG: .data1 PROGBITS {{.*}} WA
@ CHECK-DAG: .rodata1 PROGBITS {{.*}} A

	.section .text.untyped, "ax"
untyped: bx	lr
	.set	typed, untyped
	.type	typed, %function
@ CHECK-DAG: 00000001 0 FUNC LOCAL DEFAULT {{[0-9]+}} typed
1:	nop
	.eqv	earlier, 1b
1:	.word	earlier
