; The text fixes the width of a short literal load, or GNU as may widen it and move other targets out of reach.
; RUN: thimble -Oz --verify -S %s -o - | FileCheck %s

target triple = "thumbv7em-none-eabi"

; CHECK-LABEL: literal:
; CHECK: ldr.n r0, .L
define i32 @literal() minsize optsize {
  ret i32 305419896
}
