@ Macros, repetitions and conditionals give GNU as's bytes.
@ RUN: rm -rf %t && mkdir %t && echo '.byte 0x77' > %t/part.inc
@ RUN: thimble as -I %t --defsym=LEVEL=2 %s -o %t.o && arm-none-eabi-as -I %t --defsym LEVEL=2 %s -o %t.gnu.o
@ RUN: %same-code %t.o %t.gnu.o

	.data
	.macro	pair first:req, second=9
	.byte	\first, \second
	.endm
	pair	1, 2
	pair	3
	PAIR	second=4, first=5
	pair	6 7
	pair	"1 + 1", (2 + 2)

	.macro	table name, values:vararg
\name\()_table\@: .byte \values
	.word	\name\()_table\@
	.endm
	table	small, 1, 2, 3
	table	small, 4

	.macro	count_down from
	.if	\from == 0
	.exitm
	.endif
	.byte	\from
	count_down "(\from - 1)"
	.endm
	count_down 4

	.macro	outer
	.macro	inner
	.byte	0x42
	.endm
	.endm
	outer; inner
	.purgem	inner

	.rept	2
	.irp	value, 10, 20
	.irpc	digit, 12
	.byte	\value + \digit
	.endr
	.endr
	.endr

	.if	LEVEL == 1
	.error	"not this"
	.elseif	LEVEL == 2
	.ifdef	missing
	nonsense that is never read
	.else
	.byte	0x10
	.endif
	.else
	.byte	0x11
	.endif
	.ifc	a, a
	.ifnb	text
	.ifge	-1
	.byte	0x12
	.else
	.byte	0x13 /* a comment
	              * of two lines */
	.endif
	.endif
	.endif
	.include "part.inc"
	.incbin	"part.inc", 1, 4
