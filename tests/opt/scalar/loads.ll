; RUN: thimble opt --verify -S -passes=number-values,dead-code %s | FileCheck %s

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"

; CHECK-LABEL: @other_field(
; CHECK: ret i32 1
define i32 @other_field(ptr %p, i32 %i, i32 %j) {
  %x = getelementptr { i32, i32 }, ptr %p, i32 %i, i32 0
  %y = getelementptr { i32, i32 }, ptr %p, i32 %j, i32 1
  store i32 1, ptr %x
  store i32 2, ptr %y
  %v = load i32, ptr %x
  ret i32 %v
}

; CHECK-LABEL: @other_type(
; CHECK: ret i32 1
define i32 @other_type(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 2.0, ptr %q, !tbaa !5
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}

; CHECK-LABEL: @char_aliases_all(
; CHECK: load
define i32 @char_aliases_all(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store i8 2, ptr %q, !tbaa !6
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}

; CHECK-LABEL: @private_object(
; CHECK: ret i32 1
define i32 @private_object(ptr noalias %p) {
  store i32 1, ptr %p
  call void @anything()
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @second_return(
; CHECK: load
define i32 @second_return(ptr noalias %p) {
  store i32 1, ptr %p
  call void @anything() returns_twice
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @ordered(
; CHECK: load volatile
; CHECK: fence
; CHECK: load i32
define i32 @ordered(ptr %p) {
  store i32 1, ptr %p
  %u = load volatile i32, ptr %p
  fence acquire
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @partly_redundant(
; CHECK: call void @anything()
; CHECK-NEXT: load
; CHECK: [[V:%.*]] = phi i32
; CHECK-NEXT: ret i32 [[V]]
define i32 @partly_redundant(ptr %p, i1 %c) {
  store i32 1, ptr %p
  br i1 %c, label %clobber, label %end
clobber:
  call void @anything()
  br label %end
end:
  %v = load i32, ptr %p
  ret i32 %v
}

; The store of the pass before was to another element.
; CHECK-LABEL: @other_pass(
; CHECK: phi i32
; CHECK: load
define void @other_pass(ptr %p) {
entry:
  store i32 0, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %q = getelementptr i32, ptr %p, i32 %i
  %v = load i32, ptr %q
  store i32 %i, ptr %q
  %next = add i32 %i, 1
  %c = icmp eq i32 %v, 9
  br i1 %c, label %end, label %loop
end:
  ret void
}

declare void @anything()

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}
