; A base for far accesses is not made from the output of an asm goto before that has run.
; RUN: thimble --verify -Oz -S --target=armv7a-linux-gnueabihf %s -o - | FileCheck %s

; CHECK-LABEL: far_on_both_ways:
; CHECK-NOT: add
; CHECK: mov {{r[0-9]+}}, sp
define void @far_on_both_ways() minsize optsize {
  %base = callbr ptr asm sideeffect "mov $0, sp", "=r,!i"() to label %next [label %taken]
next:
  %one = getelementptr i8, ptr %base, i32 5000
  store i32 2, ptr %one
  ret void
taken:
  %other = getelementptr i8, ptr %base, i32 5000
  store i32 3, ptr %other
  ret void
}
