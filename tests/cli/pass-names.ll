; `opt` takes LLVM's names for the common passes.
; RUN: thimble opt -S -passes=mem2reg,sroa,instcombine,simplifycfg,gvn,early-cse,dse,licm,loop-rotate,tailcallelim,dce,adce %s | FileCheck %s
; CHECK: define i32 @f
; CHECK-NEXT: ret i32 %
define i32 @f(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %slot
  %z = add i32 %y, 0
  ret i32 %z
}
