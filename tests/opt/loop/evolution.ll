; RUN: thimble opt -passes='print<scalar-evolution>' -disable-output %s 2>&1 | FileCheck %s

; CHECK-LABEL: Classifying expressions for: @squares
; CHECK: -->  {0,+,1}<nsw><%loop>  Exits: 9
; CHECK: -->  {0,+,1,+,2}<%loop>  Exits: 81
; CHECK: Determining loop execution counts for: @squares
; CHECK: Loop %loop: backedge-taken count is i32 9
define void @squares() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %square = mul i32 %i, %i
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 10
  br i1 %more, label %loop, label %end
end:
  ret void
}

; An even step never meets an odd bound.
; CHECK-LABEL: Determining loop execution counts for: @endless
; CHECK: Loop %loop: Unpredictable backedge-taken count.
define void @endless() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %more = icmp ne i8 %next, 7
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: Determining loop execution counts for: @two_exits
; CHECK: Loop %loop: <multiple exits> backedge-taken count is (%v1 umin_seq %v2)
define void @two_exits(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %first = icmp eq i32 %i, %a
  br i1 %first, label %end, label %latch
latch:
  %next = add i32 %i, 1
  %second = icmp eq i32 %i, %b
  br i1 %second, label %end, label %loop
end:
  ret void
}

; CHECK-LABEL: Determining loop execution counts for: @shifts
; CHECK: Loop %loop: constant max backedge-taken count is 7
define void @shifts(i32 %a) {
entry:
  br label %loop
loop:
  %bits = phi i32 [ %a, %entry ], [ %next, %loop ]
  %next = lshr i32 %bits, 4
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %end
end:
  ret void
}

; Running sums of running sums: after 19 back edges, the fourth is 19 choose 4.
; CHECK-LABEL: Classifying expressions for: @fourth_degree
; CHECK: -->  {0,+,0,+,0,+,0,+,1}<%loop>  Exits: 3876
define void @fourth_degree() {
entry:
  br label %loop
loop:
  %a = phi i32 [ 0, %entry ], [ %next.a, %loop ]
  %b = phi i32 [ 0, %entry ], [ %next.b, %loop ]
  %c = phi i32 [ 0, %entry ], [ %next.c, %loop ]
  %d = phi i32 [ 0, %entry ], [ %next.d, %loop ]
  %next.d = add i32 %d, %c
  %next.c = add i32 %c, %b
  %next.b = add i32 %b, %a
  %next.a = add i32 %a, 1
  %more = icmp ne i32 %next.a, 20
  br i1 %more, label %loop, label %end
end:
  ret void
}
