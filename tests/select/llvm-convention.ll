; What AAPCS leaves open is passed as LLVM passes it, because Rust's libraries are built with that.
; RUN: thimble -O1 --target=thumbv7m-none-eabi -S %s -o - | FileCheck %s --check-prefixes=CHECK,SOFT
; RUN: thimble -O1 --target=thumbv7em-none-eabi -mcpu=cortex-m4 -S %s -o - | FileCheck %s --check-prefixes=CHECK,FPU
; RUN: llc -mtriple=thumbv7m-none-eabi %s -o - | FileCheck %s --check-prefixes=CHECK,SOFT
; RUN: llc -mtriple=thumbv7em-none-eabi -mcpu=cortex-m4 %s -o - | FileCheck %s --check-prefixes=CHECK,FPU
; RUN: thimble -O1 --target=armv7a-linux-gnueabihf -mfpu=neon -S %s -o - | FileCheck %s --check-prefix=NEON

; CHECK-LABEL: wide_integer:
; CHECK-DAG: r0, #1
; CHECK-DAG: r1, #2
; CHECK-DAG: r2, #0
; CHECK-DAG: r3, #3
define { i32, i64, i32 } @wide_integer() nounwind {
  ret { i32, i64, i32 } { i32 1, i64 2, i32 3 }
}

; CHECK-LABEL: wide_float:
; SOFT: r3, #7
; FPU: r1, #7
define { i32, double, i32 } @wide_float() nounwind {
  ret { i32, double, i32 } { i32 1, double 2.0, i32 7 }
}

; Without a vector unit, a vector still starts at an even register.
; CHECK-LABEL: first_lane:
; CHECK: mov r0, r2
define i32 @first_lane(i32, <2 x i32> %vector) nounwind {
  %lane = extractelement <2 x i32> %vector, i32 0
  ret i32 %lane
}

; CHECK-LABEL: low_word:
; CHECK: mov r0, r1
define i32 @low_word(i32, fp128 %number) nounwind {
  %bits = bitcast fp128 %number to i128
  %word = trunc i128 %bits to i32
  ret i32 %word
}

; The memory for a result with quads is aligned to 16 bytes.
; NEON-LABEL: many_quads:
; NEON: bic {{.*}}, #15
declare [5 x <4 x i32>] @make_quads()

define void @many_quads() nounwind {
  call [5 x <4 x i32>] @make_quads()
  call [5 x <4 x i32>] @make_quads()
  ret void
}
