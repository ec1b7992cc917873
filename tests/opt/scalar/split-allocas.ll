; RUN: thimble opt --verify -S -passes=split-allocas,number-values,dead-code %s | FileCheck %s

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"

; CHECK-LABEL: @chain_of_copies(
; CHECK-NEXT: ret i32 %1
define i32 @chain_of_copies(i32 %0, i32 %1) {
  %a = alloca [2 x i32]
  %b = alloca [2 x i32]
  %c = alloca [2 x i32]
  store i32 %0, ptr %a
  %a1 = getelementptr i8, ptr %a, i32 4
  store i32 %1, ptr %a1
  call void @llvm.memcpy.p0.p0.i32(ptr %b, ptr %a, i32 8, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %c, ptr %b, i32 8, i1 false)
  %c1 = getelementptr i8, ptr %c, i32 4
  %v = load i32, ptr %c1
  ret i32 %v
}

; CHECK-LABEL: @byte_into_filled_word(
; CHECK-NEXT: ret i32 16909057
define i32 @byte_into_filled_word() {
  %a = alloca [64 x i8]
  call void @llvm.memset.p0.i32(ptr %a, i8 1, i32 64, i1 false)
  %p = getelementptr i8, ptr %a, i32 1
  store i16 515, ptr %p
  %v = load i32, ptr %a
  ret i32 %v
}

; CHECK-LABEL: @high_word_of_double(
; CHECK-NEXT: ret i32 1072693248
define i32 @high_word_of_double() {
  %a = alloca double
  store double 1.0, ptr %a
  %p = getelementptr i8, ptr %a, i32 4
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @whole_struct(
; CHECK-NEXT: extractvalue { i8, ptr } %{{.*}}, 1
; CHECK-NEXT: ret
define ptr @whole_struct({ i8, ptr } %s) {
  %a = alloca { i8, ptr }
  store { i8, ptr } %s, ptr %a
  %p = getelementptr i8, ptr %a, i32 4
  %v = load ptr, ptr %p
  ret ptr %v
}

; CHECK-LABEL: @choice_of_allocas(
; CHECK-NEXT: select i1 %{{.*}}, i32
; CHECK-NEXT: ret
define i32 @choice_of_allocas(i1 %c, i32 %x, i32 %y) {
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  %p = select i1 %c, ptr %a, ptr %b
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @variable_index(
; CHECK: alloca
define i8 @variable_index(i32 %i) {
  %a = alloca i32
  store i32 1, ptr %a
  %p = getelementptr i8, ptr %a, i32 %i
  %v = load i8, ptr %p
  ret i8 %v
}
