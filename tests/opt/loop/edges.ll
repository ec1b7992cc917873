; Counts, steps and accesses at the edges of what the loop passes take.
; RUN: thimble --verify --emit-llvm %s -o - | FileCheck %s

target datalayout = "e-m:e-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

; A stride of 0 is poison, which does no harm if the loop ends before it steps.
; CHECK-LABEL: @poison_stride(
; CHECK: [[FROZEN:%.*]] = freeze i32
; CHECK: [[DIVISOR:%.*]] = {{.*}}@llvm.umax.i32(i32 [[FROZEN]], i32 1)
; CHECK: udiv i32 %{{.*}}, [[DIVISOR]]
define i32 @poison_stride(ptr %text, i32 range(i32 1, 100) %stride, i32 %end) {
entry:
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %latch ]
  %place = getelementptr i8, ptr %text, i32 %index
  %byte = load i8, ptr %place
  %is_zero = icmp eq i8 %byte, 0
  br i1 %is_zero, label %found, label %latch
latch:
  %next = add nsw i32 %index, %stride
  %more = icmp slt i32 %next, %end
  br i1 %more, label %loop, label %missed, !llvm.loop !0
found:
  ret i32 0
missed:
  ret i32 1
}

; One step is the lowest number times what the other is -1 times.
; CHECK-LABEL: @lowest_ratio(
; CHECK-COUNT-2: store volatile
define void @lowest_ratio(ptr %port, i64 %step, i64 %start) {
entry:
  %huge = shl i64 %step, 63
  br label %loop
loop:
  %down = phi i64 [ %start, %entry ], [ %lower, %loop ]
  %up = phi i64 [ 0, %entry ], [ %higher, %loop ]
  store volatile i64 %up, ptr %port
  store volatile i64 %down, ptr %port
  %lower = sub i64 %down, %step
  %higher = add i64 %up, %huge
  %more = icmp ne i64 %lower, 0
  br i1 %more, label %loop, label %end, !llvm.loop !2
end:
  ret void
}

; CHECK-LABEL: @scalable(
; CHECK-NOT: memset
; CHECK: store <vscale x 4 x i32>
define void @scalable(ptr %array, i64 %count) {
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr [16 x i8], ptr %array, i64 %index
  store <vscale x 4 x i32> zeroinitializer, ptr %place, align 4
  %next = add i64 %index, 1
  %more = icmp ne i64 %next, %count
  br i1 %more, label %loop, label %end
end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 4}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.unroll.disable"}
