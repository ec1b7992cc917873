; The spellings of LLVM 14: typed pointers, more constant expressions, and older attributes and intrinsics.
; RUN: thimble opt -S --verify %s | FileCheck %s
; RUN: thimble opt -S %s | opt -disable-output

target datalayout = "e-p:32:32"

; These refer to each other, but only through a pointer.
%outer = type { i8, void (%inner)* }
%inner = type { %outer, i16 addrspace(1)* }

; CHECK: @value = global { { i8, ptr }, ptr addrspace(1) } zeroinitializer
@value = global %inner zeroinitializer
@table = constant { [3 x i8*] } zeroinitializer
; CHECK: @slot = global ptr getelementptr (i8, ptr @table, i32 8)
@slot = global i32* bitcast (i8** getelementptr ({ [3 x i8*] }, { [3 x i8*] }* @table, i32 0, inrange i32 0, i32 2) to i32*)
@weak = extern_weak global i8

; CHECK-LABEL: @expressions(
; CHECK-NEXT: [[TEST:%.*]] = icmp ne ptr @weak, null
; CHECK-NEXT: select i1 [[TEST]], i32 1, i32 2
define i32 @expressions() {
  ret i32 select (i1 icmp ne (i8* @weak, i8* null), i32 1, i32 2)
}

; CHECK: define void @intrinsics(ptr captures(none) %0) [[EFFECTS:#[0-9]+]]
; CHECK: call void @llvm.lifetime.start.p0(ptr [[SLOT:%.*]])
; CHECK: call void @llvm.memset.p0.i32(ptr align 4 [[SLOT]], i8 0, i32 4, i1 false)
; CHECK: call i32 @llvm.arm.ldrex.p0i16(ptr elementtype(i16) %0)
; CHECK: callbr void asm "b ${1:l}", "r,!i"(i32 %{{.*}})
; CHECK: attributes [[EFFECTS]] = { memory(argmem: read) }
define void @intrinsics(i16* nocapture %p) argmemonly readonly {
  %slot = alloca i32
  %bytes = bitcast i32* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes)
  call void @llvm.memset.p0i8.i32(i8* %bytes, i8 0, i32 4, i32 4, i1 false)
  %half = call i32 @llvm.arm.ldrex.p0i16(i16* %p)
  callbr void asm "b ${1:l}", "r,i"(i32 %half, i8* blockaddress(@intrinsics, %away)) to label %on [label %away]
on:
  ret void
away:
  ret void
}

declare void @llvm.lifetime.start.p0i8(i64, i8*)
declare void @llvm.memset.p0i8.i32(i8*, i8, i32, i32, i1)
declare i32 @llvm.arm.ldrex.p0i16(i16*)
