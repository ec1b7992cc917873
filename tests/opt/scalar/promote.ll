; RUN: thimble opt --verify -S -passes=promote %s | FileCheck %s

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"

; CHECK-LABEL: @joins(
; CHECK-NOT: alloca
; CHECK: [[X:%.*]] = phi i32
; CHECK-NEXT: ret i32 [[X]]
define i32 @joins(i1 %c) {
  %x = alloca i32
  store i32 1, ptr %x
  br i1 %c, label %set, label %end
set:
  store i32 2, ptr %x
  br label %end
end:
  %v = load i32, ptr %x
  ret i32 %v
}

; A variable that starts afresh in each pass needs no phi.
; CHECK-LABEL: @scoped(
; CHECK-NOT: phi
; CHECK: call i1 @test(i32 7)
define void @scoped() {
  %x = alloca i32
  br label %loop
loop:
  store i32 7, ptr %x
  br label %latch
latch:
  %v = load i32, ptr %x
  %c = call i1 @test(i32 %v)
  br i1 %c, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @stays(
; CHECK-COUNT-2: alloca
define i32 @stays(ptr %out) {
  %volatile = alloca i32
  %escaped = alloca i32
  store volatile i32 1, ptr %volatile
  store ptr %escaped, ptr %out
  %v = load i32, ptr %escaped
  ret i32 %v
}

declare i1 @test(i32)
