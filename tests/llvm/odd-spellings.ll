; Spellings that LLVM accepts but never writes mean here what they mean there.
; RUN: thimble opt -S %s | opt -S | FileCheck %s
; RUN: opt -S %s | FileCheck %s

target datalayout = "e-P1-G2"

; CHECK: @short = global fp128 0xL00000000000000000000000000000001
@short = global fp128 0xL01
; CHECK: @one_word = global fp128 0xL00000000000000010000000000000000
@one_word = global fp128 0xL0000000000000001
; CHECK: @between = global ppc_fp128 0xM00000000000000010000000000000002
@between = global ppc_fp128 0xM000000000000000102
; CHECK: @long = global fp128 0xL00000000000000003FFF000000000000
@long = global fp128 0xL00000000000000003fff00000000000000
; CHECK: @extended = global x86_fp80 0xK00000000000000000001
@extended = global x86_fp80 0xK000001
; CHECK: @named = addrspace(2) global ptr addrspace(3) null
@named = addrspace("G") global i8addrspace(3)* null

; CHECK: define void @code(ptr %0) addrspace(1)
; CHECK: call addrspace(1) void @llvm.prefetch.p0(ptr %0, i32 0, i32 3, i32 1)
; CHECK: call addrspace(0) void @data()
define void @code(ptr %0) {
  call void @llvm.prefetch.p0(ptr %0, i32 0, i32 add (i32 1, i32 2), i32 1)
  call addrspace(0) void @data()
  ret void
}
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
declare void @data() addrspace(0)

; Names that differ only in their last digits, and braces that close nothing.
; CHECK-LABEL: define i32 @alike(
; CHECK-SAME: i32 [[A:%.*]], i32 [[B:%.*]], i32 [[C:%.*]], i32 [[D:%[a-z0-9]+]])
; CHECK-NEXT: [[FIRST:%.*]] = sub i32 [[B]], [[A]]
; CHECK-NEXT: [[SECOND:%.*]] = sub i32 [[D]], [[C]]
; CHECK-NEXT: xor i32 [[FIRST]], [[SECOND]]
define i32 @alike(i32 %x, i32 %x1, i32 %x01, i32 %x10) {
  %"1" = sub i32 %"x1", %x                       ; a comment with a quote " and then, on a line of its own, a brace
;}
  %"}
" = sub i32 %x10, %x01
  %x0 = xor i32 %"1", %"}\0A"
  ret i32 %x0
}
