@ Thumb-1 code that names no syntax is divided if it needs to be, and then gives GNU as's bytes.
@ RUN: thimble as -mcpu=cortex-m0 %s -o %t.o && arm-none-eabi-as -mcpu=cortex-m0 -mthumb %s -o %t.gnu.o
@ RUN: %same-code %t.o %t.gnu.o

	add	r0, r0, r2
	adc	r1, r3
	mov	r0, #1
	mov	r8, r1
	lsl	r0, r1, #2
	sub	sp, #8
	mul	r0, r1
	neg	r0, r0
	bx	lr

.byte 1
.align 0
.word 2
