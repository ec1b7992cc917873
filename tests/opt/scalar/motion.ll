; RUN: thimble opt --verify -S -passes=sink,merge-blocks %s | FileCheck %s

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"

; CHECK-LABEL: @needed_on_one_path(
; CHECK-NEXT: br i1
; CHECK: mul
; CHECK-NEXT: ret
define i32 @needed_on_one_path(i1 %c, i32 %x) {
  %y = mul i32 %x, 7
  br i1 %c, label %a, label %b
a:
  ret i32 %y
b:
  ret i32 0
}

; CHECK-LABEL: @load_stays_before_store(
; CHECK-NEXT: load
define i32 @load_stays_before_store(i1 %c, ptr %p) {
  %y = load i32, ptr %p
  store i32 0, ptr %p
  br i1 %c, label %a, label %b
a:
  ret i32 %y
b:
  ret i32 0
}

; CHECK-LABEL: @same_failure(
; CHECK: call void @fail
; CHECK-NOT: call void @fail
; CHECK: }
define void @same_failure(i1 %c, i1 %d) {
  br i1 %c, label %a, label %next
next:
  br i1 %d, label %b, label %end
a:
  call void @fail(i32 1)
  unreachable
b:
  call void @fail(i32 1)
  unreachable
end:
  ret void
}

declare void @fail(i32)
