; No pass may bring poison, or undefined behaviour, to where there was none.
; RUN: thimble --verify --emit-llvm --target=thumbv7m-none-eabi %s -o - | FileCheck %s

@variable = global i32 0

declare void @outside()
declare i32 @harmless(i32) speculatable memory(none) nounwind willreturn

; CHECK-LABEL: @frozen_choice(
; CHECK: freeze
define i32 @frozen_choice(i1 %condition) {
  %choice = select i1 %condition, i32 1, i32 2
  %frozen = freeze i32 %choice
  ret i32 %frozen
}

; CHECK-LABEL: @copied_beside_poison(
; CHECK-NEXT: ret i16 %0
define i16 @copied_beside_poison(i16 %field) {
  %original = alloca i32
  %copy = alloca i32
  %pair = insertvalue { i16, i16 } poison, i16 %field, 0
  store { i16, i16 } %pair, ptr %original
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %copy, ptr align 4 %original, i32 4, i1 false)
  %result = load i16, ptr %copy
  ret i16 %result
}

; CHECK-LABEL: @undef_or_shift(
; CHECK: phi i32 {{.*}}undef
define i32 @undef_or_shift(i1 %condition, i32 %amount) {
entry:
  %shifted = shl i32 1, %amount
  br i1 %condition, label %set, label %join
set:
  call void @outside()
  br label %join
join:
  %result = phi i32 [ %shifted, %set ], [ undef, %entry ]
  ret i32 %result
}

; An address far outside its variable may be null.
; CHECK-LABEL: @far_address(
; CHECK: icmp eq ptr
define i1 @far_address(i1 %condition) {
entry:
  br i1 %condition, label %far, label %join
far:
  call void @outside()
  br label %join
join:
  %address = phi ptr [ getelementptr (i8, ptr @variable, i32 -4096), %far ], [ @variable, %entry ]
  store volatile ptr %address, ptr @variable
  %is_null = icmp eq ptr %address, null
  ret i1 %is_null
}

; CHECK-LABEL: @speculated_call(
; CHECK: call i32 @harmless(i32 %0)
; CHECK: call void @outside()
define void @speculated_call(i32 %input) {
  br label %loop
loop:
  call void @outside()
  %result = call noundef i32 @harmless(i32 noundef %input)
  store volatile i32 %result, ptr @variable
  br label %loop
}

; The load's type was right only under the condition.
; CHECK-LABEL: @speculated_load(
; CHECK-NEXT: entry:
; CHECK-NEXT: load i32, ptr @variable, align 4{{$}}
define i32 @speculated_load(i1 %holds_integer) {
entry:
  br i1 %holds_integer, label %read, label %join, !unpredictable !{}
read:
  %value = load i32, ptr @variable, !tbaa !0
  br label %join
join:
  %result = phi i32 [ %value, %read ], [ 0, %entry ]
  ret i32 %result
}

; The word's range says nothing of the byte, whose own range holds.
; CHECK-LABEL: @part_of_a_load(
; CHECK-NOT: ret i8 0
; CHECK: lshr
define i8 @part_of_a_load(ptr noalias %place) {
  %word = load i32, ptr %place, !range !{i32 0, i32 10}
  store i32 %word, ptr @variable
  %second = getelementptr i8, ptr %place, i32 1
  %byte = load i8, ptr %second, !range !{i8 0, i8 10}
  ret i8 %byte
}

declare void @elsewhere()

; CHECK-LABEL: @common_call(
; CHECK: call i32 @harmless(i32 %
define i32 @common_call(i1 %condition, i32 %input) {
  br i1 %condition, label %left, label %right
left:
  call void @outside()
  %first = call noundef i32 @harmless(i32 noundef %input)
  call void @elsewhere()
  ret i32 %first
right:
  call void @elsewhere()
  %second = call noundef i32 @harmless(i32 noundef %input)
  call void @outside()
  ret i32 %second
}

!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2}
!2 = !{!"root"}
