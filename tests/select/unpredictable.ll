; A select that is marked unpredictable has no branch on any core, whatever the optimizer makes of it.
; DEFINE: %{check} = -S %s -o - --verify | FileCheck %s --implicit-check-not='{{[[:space:]](b(eq|ne|l[ostle]|h[si]|g[te]|mi|pl)|cbn?z)[[:space:]]}}'
; RUN: thimble --target=thumbv6m-none-eabi -O0 %{check}
; RUN: thimble --target=thumbv6m-none-eabi -O2 %{check}
; RUN: thimble --target=thumbv8m.base-none-eabi -Oz %{check}
; RUN: thimble --target=thumbv5te-none-eabi -O2 %{check}
; RUN: thimble --target=thumbv7em-none-eabihf -O2 %{check}
; RUN: thimble --target=armv7a-linux-gnueabihf -O2 %{check}
; CHECK: callee:

define i32 @word(i32 %a, i32 %b, i32 %x, i32 %y) {
  %c = icmp slt i32 %a, %b
  %r = select i1 %c, i32 %x, i32 %y, !unpredictable !0
  ret i32 %r
}

define i32 @minimum(i32 %a, i32 %b) {
  %c = icmp slt i32 %a, %b
  %r = select i1 %c, i32 %a, i32 %b, !unpredictable !0
  ret i32 %r
}

define i32 @truth_as_number(i32 %a, i32 %b) {
  %c = icmp sgt i32 %a, %b
  %r = select i1 %c, i32 1, i32 0, !unpredictable !0
  ret i32 %r
}

define i32 @near_numbers(i32 %a, i32 %b) {
  %c = icmp sgt i32 %a, %b
  %r = select i1 %c, i32 7, i32 8, !unpredictable !0
  ret i32 %r
}

define i64 @pair(i64 %a, i64 %b, i64 %x, i64 %y) {
  %c = icmp ult i64 %a, %b
  %r = select i1 %c, i64 %x, i64 %y, !unpredictable !0
  ret i64 %r
}

define i8 @byte(i1 %c, i8 %x, i8 %y) {
  %r = select i1 %c, i8 %x, i8 %y, !unpredictable !0
  ret i8 %r
}

define double @real(i32 %a, double %x, double %y) {
  %c = icmp eq i32 %a, 5
  %r = select i1 %c, double %x, double %y, !unpredictable !0
  ret double %r
}

define i32 @clamp(i32 %a) {
  %c = icmp ugt i32 %a, 99
  %r = select i1 %c, i32 99, i32 %a, !unpredictable !0
  ret i32 %r
}

define i32 @step(i32 %a, i32 %b) {
  %c = icmp sge i32 %a, %b
  %d = sub i32 %a, %b
  %r = select i1 %c, i32 %d, i32 %a, !unpredictable !0
  ret i32 %r
}

define i32 @loaded(i32 %a, ptr %p, ptr %q) {
  %c = icmp sge i32 %a, 4
  %s = select i1 %c, ptr %p, ptr %q, !unpredictable !0
  %r = load i32, ptr %s
  ret i32 %r
}

define i1 @truth(i32 %a, i32 %b) {
  %c = icmp sge i32 %a, 4
  %d = icmp sgt i32 %b, 9
  %r = select i1 %c, i1 %d, i1 false, !unpredictable !0
  ret i1 %r
}

define <2 x i32> @lanes(i32 %a, <2 x i32> %x, <2 x i32> %y) {
  %c = icmp sge i32 %a, 4
  %r = select i1 %c, <2 x i32> %x, <2 x i32> %y, !unpredictable !0
  ret <2 x i32> %r
}

declare void @g()
declare void @h()

define void @callee(i32 %a) {
  %c = icmp sge i32 %a, 4
  %r = select i1 %c, ptr @g, ptr @h, !unpredictable !0
  call void %r()
  ret void
}

!0 = !{}
