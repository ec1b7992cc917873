; A section that `#pragma clang section` names for zeros takes no room in the file, unless some member has contents.
; RUN: thimble --target=thumbv7m-none-eabi %s -o %t.o && llvm-readelf -S %t.o | FileCheck %s
; RUN: thimble --target=thumbv7m-none-eabi -S %s -o %t.s
; RUN: llvm-mc -triple=thumbv7m -filetype=obj %t.s | llvm-readelf -S - | FileCheck %s

; CHECK-DAG: zeros NOBITS
@buffer = global [100000 x i8] zeroinitializer #0

; CHECK-DAG: mixed PROGBITS
@before = global i32 0 #1
@one = global i32 1, section "mixed"
@after = global i32 0 #1

; CHECK-DAG: .data PROGBITS
@among_data = global i32 0 #2

attributes #0 = { "bss-section"="zeros" }
attributes #1 = { "bss-section"="mixed" }
attributes #2 = { "bss-section"=".data" }
