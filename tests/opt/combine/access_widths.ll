; A load shrinks to the byte or half that is used, and neighbouring stores join.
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

; CHECK-LABEL: big_endian_word:
; CHECK: rev r1, r1
; CHECK-NEXT: str r1, [r0]
; CHECK-NEXT: bx lr
define void @big_endian_word(ptr %p, i32 %x) {
  %x3 = lshr i32 %x, 24
  %b3 = trunc i32 %x3 to i8
  store i8 %b3, ptr %p
  %x2 = lshr i32 %x, 16
  %b2 = trunc i32 %x2 to i8
  %p1 = getelementptr i8, ptr %p, i32 1
  store i8 %b2, ptr %p1
  %x1 = lshr i32 %x, 8
  %b1 = trunc i32 %x1 to i8
  %p2 = getelementptr i8, ptr %p, i32 2
  store i8 %b1, ptr %p2
  %b0 = trunc i32 %x to i8
  %p3 = getelementptr i8, ptr %p, i32 3
  store i8 %b0, ptr %p3
  ret void
}

; CHECK-LABEL: read_between:
; CHECK: strb
; CHECK: ldrb
; CHECK: strb
define i8 @read_between(ptr %p, ptr %q) {
  store i8 0, ptr %p
  %r = load i8, ptr %q
  %p1 = getelementptr i8, ptr %p, i32 1
  store i8 0, ptr %p1
  ret i8 %r
}
