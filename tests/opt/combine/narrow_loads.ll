; A load shrinks to the byte or half that is used, but only where the shift is constant.
; RUN: thimble -O2 -S %s -o - | FileCheck %s
target triple = "thumbv7em-none-eabihf"

; CHECK-LABEL: top_half:
; CHECK: ldrsh{{.*}} r0, [r0, #6]
; CHECK-NEXT: bx lr
define i32 @top_half(ptr %p) {
  %q = getelementptr i8, ptr %p, i32 4
  %word = load i32, ptr %q
  %r = ashr i32 %word, 16
  ret i32 %r
}

; CHECK-LABEL: variable_shift:
; CHECK: lsr
define i32 @variable_shift(ptr %p, i32 %n) {
  %byte = load i8, ptr %p
  %word = zext i8 %byte to i32
  %r = lshr i32 %word, %n
  ret i32 %r
}

; CHECK-LABEL: register:
; CHECK: ldr r0, [r0]
define i32 @register(ptr %p) {
  %word = load volatile i32, ptr %p
  %r = lshr i32 %word, 24
  ret i32 %r
}
