@ An ldm or stm that Thumb cannot encode becomes the instruction that GNU as makes of it.
@ RUN: thimble as -mcpu=cortex-m4 %s -o %t.o && arm-none-eabi-as -mcpu=cortex-m4 %s -o %t.gnu.o
@ RUN: %same-code %t.o %t.gnu.o

	.syntax	unified
	.thumb
	ldmia	sp!, {r3}
	stmdb	sp!, {r8}
	ldmia	r0!, {lr}
	stmia	r0!, {r8}
	stmdb	r0!, {r1}
	ldmdb	r0!, {r1}
	ldm	r0, {r1}
	stm	r8, {r1}
	ldmdb	r0, {r1}
