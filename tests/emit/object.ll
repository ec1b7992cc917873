; Sections, symbols and initializers, in the object and by way of text through LLVM's and GNU's assemblers.
; RUN: thimble -O0 %s -o %t.o
; RUN: thimble -O0 -S %s -o %t.s
; RUN: llvm-mc -triple=thumbv7a-linux-gnueabihf -filetype=obj %t.s -o %t.llvm.o
; RUN: %gcc-a9t -c %t.s -o %t.gnu.o
; DEFINE: %{object} = %t.o
; DEFINE: %{check} = llvm-objdump -t %{object} | FileCheck %s --check-prefix=SYMBOL && \
; DEFINE:     llvm-objdump -s -j .rodata.numbers -j .mixed %{object} | FileCheck %s --check-prefix=BYTES && \
; DEFINE:     llvm-objdump -r %{object} | FileCheck %s --check-prefix=RELOCATION
; RUN: %{check}
; REDEFINE: %{object} = %t.llvm.o
; RUN: %{check}
; REDEFINE: %{object} = %t.gnu.o
; RUN: %{check}
; RUN: FileCheck %s --check-prefix=TEXT < %t.s
; RUN: thimble -O0 -S -fPIC -fdata-sections -ffunction-sections %s -o - | FileCheck %s --check-prefix=SPLIT

target triple = "thumbv7a-unknown-linux-gnueabihf"

$pair = comdat any

; BYTES-DAG: 0000 01000000 feffffff 0d000100 02000300
; BYTES-DAG: 0010 ffffff00 0000c03f 00000000 00000000
@numbers = constant { i8, i32, <4 x i1>, [3 x i16], i24, float, [2 x i32] }
    { i8 1, i32 -2, <4 x i1> <i1 1, i1 0, i1 1, i1 1>, [3 x i16] [i16 1, i16 2, i16 3], i24 -1, float 1.5, [2 x i32] undef },
    section ".rodata.numbers"

; A named section keeps the order of the program, and is writable if anything in it is.
; BYTES-DAG: 0000 07000000 08000000
; TEXT-DAG: .section .mixed,"aw",%progbits
@first = constant i8 7, section ".mixed"
@second = global i32 8, section ".mixed"

; SYMBOL-DAG: g O .bss 40000000 huge
@huge = global [1073741824 x i8] zeroinitializer
; SYMBOL-DAG: O *COM* {{[0-9a-f]+}} tentative
@tentative = common global i64 0, align 8
; SYMBOL-DAG: g {{.*}}.tdata 00000004 local
@local = thread_local global i32 1
; SYMBOL-DAG: w O .data.pair 00000004 .hidden pair
; TEXT-DAG: .section .data.pair,"awG",%progbits,pair,comdat
@pair = weak_odr hidden global i32 2, comdat
; SYMBOL-DAG: g O .data 00000004 a name; with, @marks
@"a name; with, @marks" = global i32 3
; SYMBOL-DAG: w *UND* 00000000 perhaps
@perhaps = extern_weak global i32
; SYMBOL-DAG: *UND* 00000000 elsewhere
@elsewhere = available_externally global i32 4

; TEXT-DAG: .section .rodata.str1.1,"aMS",%progbits,1
; TEXT-DAG: .asciz "a\042b\134\012"
@.text.of = private unnamed_addr constant [6 x i8] c"a\22b\5C\0A\00"

; RELOCATION-DAG: R_ARM_ABS32 perhaps
; RELOCATION-DAG: R_ARM_ABS32 elsewhere
; RELOCATION-DAG: R_ARM_REL32 second
; SPLIT-DAG: .section .data.rel.ro.addresses,"aw"
@addresses = constant { ptr, ptr, ptr, i32, i32 } { ptr @perhaps, ptr @.text.of, ptr getelementptr (i8, ptr @elsewhere, i32 2),
    i32 sub (i32 ptrtoint (ptr @second to i32), i32 ptrtoint (ptr @addresses to i32)),
    i32 sub (i32 ptrtoint (ptr blockaddress(@jumps, %two) to i32), i32 ptrtoint (ptr blockaddress(@jumps, %one) to i32)) }

; TEXT-DAG: .section .data.kept,"awR"
@kept = internal global i32 5
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"

; RELOCATION-DAG: R_ARM_TARGET1 in_arm
; TEXT-DAG: .section .init_array.00101,"aw",%init_array
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @in_arm, ptr null }]

; SYMBOL-DAG: 00000006 g O .mixed 00000002 upper
@upper = alias i16, getelementptr (i8, ptr @second, i32 2)
; SYMBOL-DAG: g i .text {{[0-9a-f]+}} chosen
@chosen = ifunc void (), ptr @resolver

; SPLIT-DAG: .section .text.resolver,"ax"
define ptr @resolver() nounwind {
  ret ptr @in_arm
}

; SYMBOL-DAG: g F .text 00000004 in_arm
define void @in_arm() nounwind "target-features"="-thumb-mode" {
  ret void
}

define i32 @jumps(ptr %where) nounwind {
  indirectbr ptr %where, [label %one, label %two]
one:
  ret i32 1
two:
  ret i32 2
}

; Even this has an address of its own.
; SYMBOL-DAG: g F .text 00000002 nothing
define void @nothing() nounwind {
  unreachable
}

; A section is execute-only only if all that it holds is.
; TEXT-DAG: .section .partly_pure,"ax",%progbits
define void @pure() nounwind "target-features"="+execute-only" section ".partly_pure" {
  ret void
}
@read_from_code = constant i32 1, section ".partly_pure"

; TEXT-DAG: .section ".note.GNU-stack","",%progbits
