; RUN: thimble opt --verify -S -passes=rotate,hoist %s | FileCheck %s

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"

@total = global i32 0

; The guard lets the load of the step, and the update of the total, leave the loop.
; CHECK-LABEL: @accumulate(
; CHECK: br i1
; CHECK-DAG: load i32, ptr %
; CHECK-DAG: load i32, ptr @total
; CHECK: phi
; CHECK-NOT: {{load|store}}
; CHECK: br i1
; CHECK: store i32 %{{.*}}, ptr @total
define void @accumulate(ptr noalias %step, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %end
body:
  %s = load i32, ptr %step
  %t = load i32, ptr @total
  %sum = add i32 %t, %s
  store i32 %sum, ptr @total
  %next = add i32 %i, 1
  br label %test
end:
  ret void
}

; CHECK-LABEL: @after_a_call_that_may_exit(
; CHECK: call i1 @more
; CHECK: sdiv
define i32 @after_a_call_that_may_exit(i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %c = call i1 @more()
  %q = sdiv i32 %x, %y
  br i1 %c, label %loop, label %end
end:
  ret i32 %q
}

declare i1 @more()
