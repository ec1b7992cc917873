; RUN: thimble opt --verify -S -passes=simplify-flow,flatten,dead-code %s | FileCheck %s

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"

; CHECK-LABEL: @after_noreturn(
; CHECK-NEXT: call void @stop()
; CHECK-NEXT: unreachable
define void @after_noreturn() {
  call void @stop()
  call void @use(i32 0)
  ret void
}

; CHECK-LABEL: @cannot_unwind(
; CHECK-NEXT: call void @use
; CHECK-NEXT: ret void
define void @cannot_unwind() personality ptr @use {
  invoke void @use(i32 0) nounwind to label %end unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
end:
  ret void
}

; CHECK-LABEL: @triangle(
; CHECK-NOT: br
; CHECK: select
define i32 @triangle(i1 %c, i32 %x) {
entry:
  br i1 %c, label %arm, label %end
arm:
  %y = add i32 %x, 5
  br label %end
end:
  %v = phi i32 [ %x, %entry ], [ %y, %arm ]
  ret i32 %v
}

; CHECK-LABEL: @arm_may_trap(
; CHECK: br i1
; CHECK: load
define i32 @arm_may_trap(i1 %c, ptr %p) {
entry:
  br i1 %c, label %arm, label %end
arm:
  %y = load i32, ptr %p
  br label %end
end:
  %v = phi i32 [ 0, %entry ], [ %y, %arm ]
  ret i32 %v
}

; CHECK-LABEL: @two_bounds(
; CHECK: add i32 %{{.*}}, -48
; CHECK-NEXT: icmp u
; CHECK-NOT: icmp
; CHECK: }
define void @two_bounds(i32 %x) {
  %low = icmp sge i32 %x, 48
  br i1 %low, label %next, label %end
next:
  %high = icmp sle i32 %x, 57
  br i1 %high, label %digit, label %end
digit:
  call void @use(i32 0)
  br label %end
end:
  ret void
}

; CHECK-LABEL: @common_call(
; CHECK: select
; CHECK-NEXT: call void @use
; CHECK-NEXT: ret void
define void @common_call(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @use(i32 10)
  br label %end
b:
  call void @use(i32 25)
  br label %end
end:
  ret void
}

declare void @use(i32)
declare void @stop() noreturn
