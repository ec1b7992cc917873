; RUN: thimble --verify --emit-llvm --target=thumbv7m-none-eabi %s -o - | FileCheck %s --implicit-check-not=@unreached \
; RUN:   --implicit-check-not=@only_written --implicit-check-not=@only_read --implicit-check-not=@small

@only_read = internal global i32 7
@only_written = internal global i32 0
@shared = internal global i32 1

declare void @outside(ptr)
declare i32 @produce(i32)

define internal void @unreached() {
  ret void
}

; CHECK-LABEL: define i32 @variables(
; CHECK: load i32, ptr @shared
; CHECK: add i32 %{{.*}}, 7
define i32 @variables(i32 %x) {
  store i32 %x, ptr @only_written
  call void @outside(ptr @shared)
  %a = load i32, ptr @shared
  %b = load i32, ptr @only_read
  %sum = add i32 %a, %b
  ret i32 %sum
}

; The constant, the unused parameter and the unused result all go.
; CHECK-LABEL: define internal void @trimmed(i32 %{{[^,]*}})
; CHECK: add i32 %{{.*}}, 5
define internal i32 @trimmed(i32 %same, i32 %unused, i32 %varying) noinline {
  %sum = add i32 %varying, %same
  %result = call i32 @produce(i32 %sum)
  ret i32 %result
}

; CHECK-LABEL: define void @trimming(
; CHECK-COUNT-2: call void @trimmed(i32 %{{[^,]*}})
define void @trimming(i32 %x, i32 %y) {
  call i32 @trimmed(i32 5, i32 %x, i32 %y)
  call i32 @trimmed(i32 5, i32 %y, i32 %x)
  ret void
}

define internal i32 @small(i1 %choice, i32 %x) {
  br i1 %choice, label %yes, label %no
yes:
  ret i32 %x
no:
  %other = call i32 @produce(i32 %x)
  ret i32 %other
}

define weak i32 @replaceable() {
  ret i32 1
}

define i32 @reads(ptr %p) noinline {
  %x = load i32, ptr %p
  ret i32 %x
}

; CHECK-LABEL: define i32 @inlining(
; CHECK-NOT: @reads
; CHECK: [[X:%.*]] = {{.*}}call i32 @replaceable()
; CHECK-NEXT: ret i32 [[X]]
define i32 @inlining(ptr %p) {
  call i32 @reads(ptr %p)
  %x = call i32 @replaceable()
  %y = call i32 @small(i1 true, i32 %x)
  ret i32 %y
}
