; RUN: thimble opt --verify -S -passes=dead-stores %s | FileCheck %s

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"

; CHECK-LABEL: @overwritten_on_both_paths(
; CHECK-NOT: store i32 0
; CHECK: br
define void @overwritten_on_both_paths(ptr %p, i1 %c) {
  store i32 0, ptr %p
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  ret void
b:
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @seen_by_unwinding(
; CHECK: store i32 0
define void @seen_by_unwinding(ptr noalias %p) {
  store i32 0, ptr %p
  call void @anything()
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @before_endless_loop(
; CHECK: store i32 0
define void @before_endless_loop(ptr %p) {
  store i32 0, ptr %p
  br label %loop
loop:
  br label %loop
}

; CHECK-LABEL: @local(
; CHECK-NOT: store i32 0
; CHECK: store volatile
define void @local() {
  %a = alloca i32
  store i32 0, ptr %a
  %b = alloca i32
  store volatile i32 1, ptr %b
  ret void
}

; CHECK-LABEL: @trimmed(
; CHECK: @llvm.memset{{.*}} i32 36,
define void @trimmed(ptr %p) {
  call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 40, i1 false)
  store i32 1, ptr %p
  ret void
}

declare void @anything()
