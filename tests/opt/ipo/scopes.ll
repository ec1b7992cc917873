; Alias scopes keep accesses apart within one run of what declared them, and never between two runs.
; RUN: thimble opt -S --verify -passes=import-scopes,scope-arguments,inline,number-values,hoist %s | FileCheck %s

; CHECK-LABEL: define i32 @apart(
; CHECK: ret i32 1
define i32 @apart(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  store i32 1, ptr %p, !alias.scope !3
  store i32 2, ptr %q, !noalias !3
  %v = load i32, ptr %p, !alias.scope !3
  ret i32 %v
}

; CHECK-LABEL: define i32 @outside_only_one_of_two(
; CHECK: load i32
define i32 @outside_only_one_of_two(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !4
  store i32 2, ptr %q, !noalias !3
  %v = load i32, ptr %p, !alias.scope !4
  ret i32 %v
}

; CHECK-LABEL: define void @declared_in_each_pass(
; CHECK: loop:
; CHECK: load i32
define void @declared_in_each_pass(ptr %p, ptr %q, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  %v = load i32, ptr %p, !alias.scope !3
  %to = getelementptr i32, ptr %q, i32 %i
  store i32 %v, ptr %to, !noalias !3
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define internal void @fill(ptr noalias %to, ptr %from, i32 %n) alwaysinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %from
  %item = getelementptr i32, ptr %to, i32 %i
  store i32 %v, ptr %item
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Each load leaves its loop. The second is not the first, whose scope says nothing of the second call's stores.
; CHECK-LABEL: define i32 @inlined_twice(
; CHECK: load i32, ptr
; CHECK: phi i32
; CHECK-NOT: load
; CHECK: store
; CHECK: load i32, ptr
; CHECK: phi i32
; CHECK-NOT: load
; CHECK: store
; CHECK: load i32, ptr
define i32 @inlined_twice(ptr %a, ptr %b, ptr %c, i32 %n) {
  call void @fill(ptr %a, ptr %b, i32 %n)
  call void @fill(ptr %b, ptr %a, i32 %n)
  %v = load i32, ptr %a
  ret i32 %v
}

; One call's `to` may be another's `from`, so the load must not leave the outer loop.
; CHECK-LABEL: define void @inlined_in_a_loop(
; CHECK-NOT: load
; CHECK: phi i32
; CHECK: load i32
define void @inlined_in_a_loop(ptr %a, ptr %b, i32 %n) {
entry:
  br label %rows
rows:
  %i = phi i32 [ 0, %entry ], [ %next, %rows ]
  %row = getelementptr i32, ptr %a, i32 %i
  call void @fill(ptr %row, ptr %b, i32 %n)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %rows, label %done
done:
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!1, !2}
