@ A listing shows labels, IT blocks, literals, data and relocations, in an object and in an executable.
@ RUN: thimble as -mcpu=cortex-m4 %s -o %t.o && thimble dis %t.o | FileCheck %s --check-prefixes=CHECK,OBJECT
@ RUN: ld.lld -e first --image-base=0 -Ttext=0x8000 %t.o -o %t.elf && thimble dis %t.elf | FileCheck %s --check-prefixes=CHECK,LINKED
@ RUN: thimble dis --symbol=second %t.o | FileCheck %s --check-prefix=ONE --implicit-check-not=first
@ RUN: not thimble dis %s 2>&1 | FileCheck %s --check-prefix=TEXT
@ TEXT: ELF

	.syntax	unified
	.globl	first, second
	.thumb_func
first:
@ CHECK: <first>:
	ite	eq
	addeq	r0, #1
	subne	r0, #1
@ CHECK-NEXT: bf0c ite eq
@ CHECK-NEXT: 3001 addeq r0, #1
@ CHECK-NEXT: 3801 subne r0, #1
	ldr	r1, =0xcafe0001
@ CHECK-NEXT: ldr r1, [pc, #4] @ 0x{{(800)?}}c <first+0xc> = 0xcafe0001
	bl	second
@ OBJECT-NEXT: bl second @ R_ARM_THM_CALL second
@ LINKED-NEXT: bl 0x8010 <second>
	.ltorg
@ CHECK-NEXT: .word 0xcafe0001
	.thumb_func
second:	mrs	r0, primask
	.inst.n	0xb650
@ ONE: <second>:
@ ONE-NEXT: mrs r0, primask
@ ONE-NEXT: .inst.n 0xb650
