; mustprogress speaks of a function's own loops, and not of its callees'.
; RUN: thimble --verify --emit-llvm --target=thumbv7m-none-eabi %s -o - | FileCheck %s

define void @spin(i1 %forever) noinline nounwind {
  br label %loop
loop:
  br i1 %forever, label %loop, label %done
done:
  ret void
}

define void @check(i1 %has_failed) mustprogress noinline nounwind {
  call void @spin(i1 %has_failed)
  ret void
}

define void @search(ptr %text) mustprogress noinline nounwind {
entry:
  br label %loop
loop:
  %place = phi ptr [ %text, %entry ], [ %next, %loop ]
  %next = getelementptr i8, ptr %place, i32 1
  %byte = load i8, ptr %place
  %is_last = icmp eq i8 %byte, 0
  br i1 %is_last, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: define void @calls(
; CHECK-NEXT: call void @check(
; CHECK-NEXT: ret void
define void @calls(i1 %has_failed, ptr %text) {
  call void @check(i1 %has_failed)
  call void @search(ptr %text)
  ret void
}

define internal void @small_spin(i1 %forever) {
  br label %loop
loop:
  br i1 %forever, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @inlines(
; CHECK-NOT: call
; CHECK: br i1 %0
define void @inlines(i1 %forever) mustprogress {
  call void @small_spin(i1 %forever)
  ret void
}

; CHECK-LABEL: define void @marked(
; CHECK: br i1 %0
; CHECK: call void @llvm.sideeffect()
define void @marked(i1 %forever) mustprogress {
  br label %loop
loop:
  call void @llvm.sideeffect()
  br i1 %forever, label %loop, label %done
done:
  ret void
}
