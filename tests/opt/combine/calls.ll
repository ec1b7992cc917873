; Constant memory, library calls and hints.
; RUN: thimble opt -passes=combine -S %s | FileCheck %s
target triple = "thumbv7em-none-eabihf"

@text = constant [4 x i8] c"abc\00"
@weak_text = weak constant [4 x i8] c"abc\00"
@record = constant { i8, i16, ptr } { i8 1, i16 515, ptr @text }

declare i32 @strlen(ptr)
declare i32 @strcmp(ptr, ptr)
declare void @rare()

; CHECK-LABEL: @across_fields(
; CHECK-NEXT: ret i32 33751041
define i32 @across_fields() {
  %r = load i32, ptr @record
  ret i32 %r
}

; CHECK-LABEL: @through_a_pointer(
; CHECK-NEXT: ret i32 3
define i32 @through_a_pointer() {
  %p = load ptr, ptr getelementptr (i8, ptr @record, i32 4)
  %r = call i32 @strlen(ptr %p)
  ret i32 %r
}

; CHECK-LABEL: @part_of_an_address(
; CHECK-NEXT: load i16
define i16 @part_of_an_address() {
  %r = load i16, ptr getelementptr (i8, ptr @record, i32 4)
  ret i16 %r
}

; CHECK-LABEL: @replaceable(
; CHECK-NEXT: call i32 @strlen
define i32 @replaceable() {
  %r = call i32 @strlen(ptr @weak_text)
  ret i32 %r
}

; CHECK-LABEL: @freestanding(
; CHECK-NEXT: call i32 @strlen
define i32 @freestanding() "no-builtins" {
  %r = call i32 @strlen(ptr @text)
  ret i32 %r
}

; CHECK-LABEL: @ordered(
; CHECK-NEXT: ret i32 -1
define i32 @ordered() {
  %r = call i32 @strcmp(ptr @text, ptr getelementptr (i8, ptr @text, i32 1))
  ret i32 %r
}

; CHECK-LABEL: @short_copy(
; CHECK-NEXT: store i32 6513249
define void @short_copy(ptr %p) {
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %p, ptr @text, i32 4, i1 false)
  ret void
}

; CHECK-LABEL: @bytes_left(
; CHECK-NEXT: ret i32 3
define i32 @bytes_left() {
  %r = call i32 @llvm.objectsize.i32.p0(ptr getelementptr (i8, ptr @text, i32 1), i1 false, i1 true, i1 false)
  ret i32 %r
}

; CHECK-LABEL: @unlikely(
; CHECK-NEXT: icmp ne
; CHECK-NEXT: br i1 {{.*}} !prof
; CHECK: !"branch_weights", i32 1, i32 2000}
define void @unlikely(i32 %x) {
  %e = call i32 @llvm.expect.i32(i32 %x, i32 0)
  %c = icmp ne i32 %e, 0
  br i1 %c, label %yes, label %no
yes:
  call void @rare()
  ret void
no:
  ret void
}
