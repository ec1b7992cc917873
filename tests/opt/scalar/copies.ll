; RUN: thimble opt --verify -S -passes=forward-copies,dead-stores,dead-code %s | FileCheck %s

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"

@table = private constant [4 x i32] [i32 1, i32 2, i32 3, i32 5], align 4

; CHECK-LABEL: @copy_of_constant(
; CHECK-NOT: alloca
; CHECK: @table
; CHECK-NEXT: load
define i32 @copy_of_constant(i32 %i) {
  %a = alloca [4 x i32], align 4
  call void @llvm.memcpy.p0.p0.i32(ptr %a, ptr @table, i32 16, i1 false)
  %p = getelementptr i32, ptr %a, i32 %i
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @through_temporary(
; CHECK-NEXT: @llvm.memcpy
; CHECK-NEXT: ret
define void @through_temporary(ptr noalias %to, ptr %from) {
  %a = alloca [64 x i8]
  call void @llvm.memcpy.p0.p0.i32(ptr %a, ptr %from, i32 64, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %a, i32 64, i1 false)
  ret void
}

; CHECK-LABEL: @source_changes(
; CHECK-COUNT-2: @llvm.memcpy
define void @source_changes(ptr %to, ptr %from) {
  %a = alloca [64 x i8]
  call void @llvm.memcpy.p0.p0.i32(ptr %a, ptr %from, i32 64, i1 false)
  store i32 0, ptr %from
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %a, i32 64, i1 false)
  ret void
}

; CHECK-LABEL: @result_in_place(
; CHECK-NEXT: call void @make
; CHECK-NEXT: ret
define void @result_in_place(ptr noalias dead_on_unwind %to) {
  %a = alloca [64 x i8]
  call void @make(ptr %a)
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %a, i32 64, i1 false)
  ret void
}

declare void @make(ptr captures(none))

@optional = extern_weak constant [4 x i32], align 4

; The load runs even where the constant is absent.
; CHECK-LABEL: @copy_of_weak_constant(
; CHECK: alloca
define i32 @copy_of_weak_constant(i1 %is_present, i32 %index) {
entry:
  %copy = alloca [4 x i32], align 4
  br i1 %is_present, label %fill, label %read
fill:
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %copy, ptr align 4 @optional, i32 16, i1 false)
  br label %read
read:
  %place = getelementptr i32, ptr %copy, i32 %index
  %item = load i32, ptr %place
  %result = select i1 %is_present, i32 %item, i32 0
  ret i32 %result
}
