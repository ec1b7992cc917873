; RUN: thimble opt --verify -S -passes=tail-recursion %s | FileCheck %s

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"

; CHECK-LABEL: @factorial(
; CHECK-NOT: call
; CHECK: }
define i32 @factorial(i32 %n) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  %less = sub i32 %n, 1
  %rest = call i32 @factorial(i32 %less)
  %product = mul nsw i32 %rest, %n
  br label %end
end:
  %v = phi i32 [ 1, %entry ], [ %product, %more ]
  ret i32 %v
}

; CHECK-LABEL: @passes_its_frame(
; CHECK: call void @passes_its_frame
define void @passes_its_frame(ptr %p) {
  %a = alloca i32
  store ptr %p, ptr %a
  call void @passes_its_frame(ptr %a)
  ret void
}

declare i32 @last(i32)

; CHECK-LABEL: @ends_in_forced_tail_call(
; CHECK: [[RESULT:%.*]] = musttail call i32 @last
; CHECK-NEXT: ret i32 [[RESULT]]
define i32 @ends_in_forced_tail_call(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  %less = sub i32 %n, 1
  %rest = call i32 @ends_in_forced_tail_call(i32 %less)
  %sum = add i32 %rest, %n
  ret i32 %sum
end:
  %result = musttail call i32 @last(i32 %n)
  ret i32 %result
}
