; A variable that trails another is defined in a pass where the other has overflowed, so it takes none of its promises.
; RUN: thimble opt -S --verify -passes=induction,dead-code %s | FileCheck %s

declare void @use(i32)

; CHECK-LABEL: @trails(
; CHECK-NOT: nsw
; CHECK: ret void
define void @trails(i32 %n) {
entry:
  br label %loop
loop:
  %behind = phi i32 [ 2147483639, %entry ], [ %ahead, %loop ]
  %ahead = phi i32 [ 2147483640, %entry ], [ %further, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %behind)
  %further = add nsw i32 %ahead, 1
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}
