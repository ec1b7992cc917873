@ Shorthands, substitutions, literal pools, relaxation and unwind tables give llvm-mc's bytes, in both instruction sets.
@ RUN: thimble as --target=thumbv7a-none-eabihf -mfpu=neon %s -o %t.o
@ RUN: llvm-mc -triple=thumbv7a-none-eabihf -mattr=+neon -filetype=obj %s -o %t.llvm.o
@ RUN: %same-code %t.o %t.llvm.o
@ RUN: thimble as --target=armv7a-none-eabihf -mfpu=neon %s -o %t.o
@ RUN: llvm-mc -triple=armv7a-none-eabihf -mattr=+neon -filetype=obj %s -o %t.llvm.o
@ RUN: %same-code %t.o %t.llvm.o

	.syntax	unified
	cursor	.req r5
	.type	function, %function
function:
	.fnstart
	.save	{r4-r7, lr}
	push	{r4-r7, lr}
	.setfp	r7, sp, #12
	add	r7, sp, #12
	.vsave	{d8-d9}
	vpush	{q4}
	.pad	#1024
	sub	sp, #1024

	adds	r0, #1
	adds	r0, r0, #1
	ADD	R0, CURSOR
	add	r0, r1, #-8
	and	r0, r0, #~0xff
	cmp	r0, #-1
	mov	r0, #0x1234
	mov	r0, r1, lsl #3
	lsls	r0, #2
	ands	r0, r1, r0
	negs	r0, r1
	ldr	r0, [ip, #24]
	ldmfd	sp!, {r4, r8}
	ldrd	r0, r1, [r2, #-8]!
	ite	cs
	movcs	r0, #1
	movcc	r0, #24
	vadd.s32 q0, q1
	vmov.i16 d0, #0xff00
	vmov.f32 s0, #1.5
	vld1.8	{d0-d1}, [r0:128]!
	vmov	r0, d1[1]
	dmb
	movs	r0, r1, lsl #0
	movs	r8, r1, lsl #0
	fmrs	r0, s1
	fadds	s0, s1, s2

	movw	r0, #:lower16:external
	movt	r0, #:upper16:external
	ldr	r1, =0x12345678
	ldr	r2, =0x12345678
	ldr	r3, =external
	ldr	r4, =255
	adr	r0, 2f
	bl	external
1:	beq	3f
	bne	1b
	b	2f
	.ltorg
2:	.space	300
3:	bgt	1b
	b	external
	.fnend

	.section .text.caught, "axG", %progbits, caught, comdat
caught:	.fnstart
	.save	{r0, r4, r11, lr}
	push	{r0, r4, r11, lr}
	.personality __gxx_personality_v0
	.handlerdata
	.word	external(target2)
	.fnend
