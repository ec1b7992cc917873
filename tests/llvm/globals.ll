; Globals, constants and attributes survive each way in and out.
; RUN: thimble opt -S --verify %s | FileCheck %s
; RUN: opt %s | thimble opt -S | FileCheck %s
; RUN: thimble opt %s | opt | thimble opt -S | FileCheck %s
; RUN: thimble opt -S %s | opt -disable-output

target datalayout = "e-p:32:32-i64:64"

; CHECK: module asm "nop"
module asm "nop"

%list = type { ptr, %payload }
%payload = type <{ i8, i32 }>
%hidden = type opaque

; CHECK: $group = comdat any
$group = comdat any

; CHECK: @node = weak_odr hidden global { ptr, <{ i8, i32 }> } { ptr @node, <{ i8, i32 }> <{ i8 -1, i32 undef }> }, comdat($group), align 16
@node = weak_odr hidden global %list { ptr @node, %payload <{ i8 255, i32 undef }> }, comdat($group), align 16
; CHECK: @"odd name\22" = private unnamed_addr constant [4 x i8] c"a\0A\5C\00", section "texts"
@"odd name\22" = private unnamed_addr constant [4 x i8] c"a\0A\\\00", section "texts"
; CHECK: @0 = internal thread_local(initialexec) global [2 x i16] [i16 1, i16 -2]
@0 = internal thread_local(initialexec) global [2 x i16] [i16 1, i16 65534]
; CHECK: @elsewhere = extern_weak addrspace(3) global %hidden
@elsewhere = extern_weak addrspace(3) global %hidden
; CHECK: @huge = common global [4000000000 x i8] zeroinitializer
@huge = common global [4000000000 x i8] zeroinitializer

; CHECK: @wide = global { i128, i65 } { i128 -170141183460469231731687303715884105728, i65 18446744073709551615 }
@wide = global { i128, i65 } { i128 -170141183460469231731687303715884105728, i65 u0xFFFFFFFFFFFFFFFF }
; CHECK: @floats = global { half, float, float, double, fp128, x86_fp80 }
; CHECK-SAME: half 0xH3E00, float 0x36A0000000000000, float 0x7FF4000000000000, double -0.0,
; CHECK-SAME: fp128 0xL00000000000000013FFF000000000000, x86_fp80 0xK3FFF8000000000000001
@floats = global { half, float, float, double, fp128, x86_fp80 } {
  half 1.5e+00, float 0x36A0000000000000, float 0x7FF4000000000000, double -0.0,
  fp128 0xL00000000000000013FFF000000000000, x86_fp80 0xK3FFF8000000000000001 }

; CHECK: @field = global ptr getelementptr (i8, ptr @node, i32 5)
@field = global ptr getelementptr inbounds (%list, ptr @node, i32 0, i32 1, i32 1)
; CHECK: @register = global ptr inttoptr (i32 4104 to ptr)
@register = global ptr getelementptr (i32, ptr inttoptr (i32 4096 to ptr), i32 2)
; CHECK: @distance = global i32 sub (i32 ptrtoint (ptr @field to i32), i32 ptrtoint (ptr @node to i32))
@distance = global i32 sub (i32 ptrtoint (ptr @field to i32), i32 ptrtoint (ptr @node to i32))

; CHECK: @zeroed = global i32 0, section "fast.bss"
; CHECK: @filled = global i32 1, section "fast.data"
@zeroed = global i32 0 #1
@filled = global i32 1 #1

; CHECK: @inside = alias i8, getelementptr (i8, ptr @node, i32 4)
; CHECK: @other_name = weak alias i32 (i1), ptr @expanded
; CHECK: @chosen = ifunc void (), ptr @resolver
@inside = alias i8, getelementptr (i8, ptr @node, i32 4)
@other_name = weak alias i32 (i1), ptr @expanded
@chosen = ifunc void (), ptr @resolver

; In code an expression becomes instructions. A phi's go in the predecessor.
; CHECK-LABEL: define i32 @expanded(
; CHECK: left:
; CHECK-NEXT: [[ADDRESS:%.*]] = ptrtoint ptr @node to i32
; CHECK-NEXT: [[SUM:%.*]] = add i32 [[ADDRESS]], 1
; CHECK: phi i32 {{.*}}[ [[SUM]], %left ]
; CHECK: insertelement <2 x i32> <i32 1, i32 poison>, i32 %{{.*}}, i32 1
define i32 @expanded(i1 %c) {
entry:
  br i1 %c, label %left, label %join
left:
  br label %join
join:
  %result = phi i32 [ 0, %entry ], [ add (i32 ptrtoint (ptr @node to i32), i32 1), %left ]
  store <2 x i32> <i32 1, i32 ptrtoint (ptr @node to i32)>, ptr @field
  ret i32 %result
}

; CHECK: define internal ptr @resolver() section "boot" align 64
define internal ptr @resolver() section "boot" align 64 {
  ret ptr null
}

; CHECK: declare arm_aapcs_vfpcc zeroext range(i8 -1, 9) i8 @attributes(ptr byval([2 x i32]) align 4,
; CHECK-SAME: ptr noalias captures(none) readonly dereferenceable(8), float nofpclass(nan), ptr swiftself) #0
; CHECK: attributes #0 = { nounwind alignstack=8 memory(read, argmem: readwrite) "flag" "key"="value" nocallback }
declare arm_aapcs_vfpcc zeroext range(i8 -1, 9) i8 @attributes(ptr byval([2 x i32]) align 4,
    ptr noalias readonly captures(none) dereferenceable(8), float nofpclass(snan qnan), ptr swiftself) #0

attributes #0 = { nounwind alignstack=8 memory(read, argmem: readwrite) "flag" "key"="value" nocallback }
attributes #1 = { "bss-section"="fast.bss" "data-section"="fast.data" }
