; Offsets and default alignments follow the data layout.
; RUN: thimble opt -S %s | FileCheck %s

target datalayout = "e-p:32:32-i64:64-v128:64:128-a:0:32"

; CHECK-LABEL: @field(
; CHECK: getelementptr i8, ptr %0, i32 8
; CHECK: load i64, ptr %{{.*}}, align 8
define i64 @field(ptr %p) {
  %q = getelementptr { i8, i64 }, ptr %p, i32 0, i32 1
  %v = load i64, ptr %q
  ret i64 %v
}

; An alloca takes the preferred alignment, and an access that of the ABI.
; CHECK-LABEL: @preferred(
; CHECK: alloca [16 x i8], align 16
; CHECK: alloca [1 x i8], align 4
; CHECK: store <4 x i32> zeroinitializer, ptr %{{.*}}, align 8
define void @preferred() {
  %v = alloca <4 x i32>
  %s = alloca { i8 }
  store <4 x i32> zeroinitializer, ptr %v
  ret void
}
