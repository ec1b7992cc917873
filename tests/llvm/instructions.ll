; Every instruction survives each way in and out: text, LLVM's bitcode and Thimble's bitcode.
; RUN: thimble opt -S --verify %s | FileCheck %s
; RUN: opt %s | thimble opt -S | FileCheck %s
; RUN: thimble opt %s | opt | thimble opt -S | FileCheck %s
; RUN: thimble opt %s | thimble opt -S | FileCheck %s
; RUN: thimble opt -S %s | opt -disable-output

target datalayout = "e-p:32:32-i64:64"

declare i32 @personality(...)
declare void @may_throw()
declare i32 @variadic(ptr, ...)
@type_info = external constant ptr

; CHECK-LABEL: @integers(
; CHECK: add nuw nsw i32 %0, %1
; CHECK: sub nsw i32
; CHECK: udiv exact i32
; CHECK: or disjoint i32
; CHECK: ashr exact i32 %{{.*}}, 3
; CHECK: icmp samesign ult i32
; CHECK: trunc nuw i32 %{{.*}} to i8
; CHECK: zext nneg i8 %{{.*}} to i37
; CHECK: select i1 %{{.*}}, i37 %{{.*}}, i37 -1, !unpredictable
; CHECK: freeze i37
define i37 @integers(i32 %a, i32 %b) {
  %sum = add nuw nsw i32 %a, %b
  %difference = sub nsw i32 %sum, 1
  %quotient = udiv exact i32 %difference, %b
  %both = or disjoint i32 %quotient, %a
  %shifted = ashr exact i32 %both, 3
  %less = icmp samesign ult i32 %shifted, %a
  %byte = trunc nuw i32 %shifted to i8
  %wide = zext nneg i8 %byte to i37
  %choice = select i1 %less, i37 %wide, i37 -1, !unpredictable !{}
  %frozen = freeze i37 %choice
  ret i37 %frozen
}

; CHECK-LABEL: @floats(
; CHECK: fadd fast float %0, 1.0
; CHECK: fmul reassoc nsz float
; CHECK: fneg nnan float
; CHECK: fcmp ninf ueq float
; CHECK: fpext contract float %{{.*}} to double
; CHECK: uitofp nneg i1 %{{.*}} to double
; CHECK: frem double
; CHECK: call afn double @llvm.sqrt.f64(
define double @floats(float %x) {
  %sum = fadd fast float %x, 1.0
  %product = fmul reassoc nsz float %sum, %x
  %negated = fneg nnan float %product
  %equal = fcmp ninf ueq float %negated, %x
  %wide = fpext contract float %negated to double
  %number = uitofp nneg i1 %equal to double
  %rest = frem double %wide, %number
  %root = call afn double @llvm.sqrt.f64(double %rest)
  ret double %root
}

; CHECK-LABEL: @memory(
; CHECK: alloca [24 x i8], align 8
; CHECK: [[COUNT:%.*]] = zext i8 %1 to i32
; CHECK: [[BYTES:%.*]] = mul i32 [[COUNT]], 2
; CHECK: alloca i8, i32 [[BYTES]], align 64
; CHECK: load volatile i16, ptr %0, align 1
; CHECK: load atomic i32, ptr %0 acquire, align 4
; CHECK: store atomic volatile i32 %{{.*}} syncscope("singlethread") release, align 4
; CHECK: cmpxchg weak ptr %0, i32 %{{.*}}, i32 7 acq_rel monotonic, align 8
; CHECK: atomicrmw umax ptr %0, i32 1 seq_cst, align 4
; CHECK: fence acquire
; CHECK: va_arg ptr %0, i64
; CHECK: call void @llvm.memcpy.p0.p0.i32(ptr align 8 %{{.*}}, ptr align 2 %0, i32 24, i1 true)
define void @memory(ptr %p, i8 %n) {
  %fixed = alloca i64, i32 3, align 8
  %sized = alloca i16, i8 %n, align 64
  %half = load volatile i16, ptr %p, align 1
  %word = load atomic i32, ptr %p acquire, align 4
  store atomic volatile i32 %word, ptr %p syncscope("singlethread") release, align 4
  %pair = cmpxchg weak ptr %p, i32 %word, i32 7 acq_rel monotonic, align 8
  %old = atomicrmw umax ptr %p, i32 1 seq_cst
  fence acquire
  %next = va_arg ptr %p, i64
  call void @llvm.memcpy.p0.p0.i32(ptr align 8 %fixed, ptr align 2 %p, i32 24, i1 true)
  ret void
}

; The steps of an address keep their order, so that each stays in bounds.
; CHECK-LABEL: @address(
; CHECK-NEXT: [[ROW:%.*]] = mul nsw i32 %1, 48
; CHECK-NEXT: [[A:%.*]] = getelementptr inbounds i8, ptr %0, i32 [[ROW]]
; CHECK-NEXT: [[B:%.*]] = getelementptr inbounds i8, ptr [[A]], i32 8
; CHECK-NEXT: [[INDEX:%.*]] = sext i8 %2 to i32
; CHECK-NEXT: [[COLUMN:%.*]] = shl nsw i32 [[INDEX]], 3
; CHECK-NEXT: getelementptr inbounds i8, ptr [[B]], i32 [[COLUMN]]
define ptr @address(ptr %p, i32 %i, i8 %j) {
  %q = getelementptr inbounds { i8, [5 x i64] }, ptr %p, i32 %i, i32 1, i8 %j
  ret ptr %q
}

; CHECK-LABEL: @members(
; CHECK: [[INNER:%.*]] = extractvalue { i8, [2 x i32] } %0, 1
; CHECK: [[CHANGED:%.*]] = insertvalue [2 x i32] [[INNER]], i32 %{{.*}}, 0
; CHECK: insertvalue { i8, [2 x i32] } %0, [2 x i32] [[CHANGED]], 1
define { i8, [2 x i32] } @members({ i8, [2 x i32] } %s, i32 %x) {
  %t = insertvalue { i8, [2 x i32] } %s, i32 %x, 1, 0
  ret { i8, [2 x i32] } %t
}

; CHECK-LABEL: @vectors(
; CHECK: insertelement <2 x i16> %0, i16 5, i32 %1
; CHECK: shufflevector <2 x i16> %{{.*}}, <2 x i16> splat (i16 9), <3 x i32> <i32 3, i32 poison, i32 0>
; CHECK: call i16 @llvm.vector.reduce.smax.v3i16(
; CHECK: getelementptr i8, <2 x ptr> %{{.*}}, <2 x i32>
define i16 @vectors(<2 x i16> %v, i32 %i, ptr %p) {
  %w = insertelement <2 x i16> %v, i16 5, i32 %i
  %three = shufflevector <2 x i16> %w, <2 x i16> <i16 9, i16 9>, <3 x i32> <i32 3, i32 undef, i32 0>
  %largest = call i16 @llvm.vector.reduce.smax.v3i16(<3 x i16> %three)
  %addresses = getelementptr i32, ptr %p, <2 x i16> %v
  ret i16 %largest
}

; CHECK-LABEL: @overflow(
; CHECK: [[SUM:%.*]] = add i32 %0, 1
; CHECK: call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %0, i32 1)
; CHECK: select i1 %{{.*}}, i32 0, i32 [[SUM]]
define i32 @overflow(i32 %x) {
  %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %x, i32 1)
  %sum = extractvalue { i32, i1 } %pair, 0
  %failed = extractvalue { i32, i1 } %pair, 1
  %result = select i1 %failed, i32 0, i32 %sum
  ret i32 %result
}

; Cases that go to the default vanish, and so do unreachable blocks. The phi keeps an entry for each case.
; CHECK-LABEL: @control(
; CHECK: switch i8 %0, label %other [
; CHECK-NEXT: i8 1, label %join
; CHECK-NEXT: i8 -2, label %join
; CHECK-NEXT: ], !prof !{!"branch_weights", i32 40, i32 30, i32 30}
; CHECK-NOT: dead
; CHECK: phi i32 {{.*}}[ 7, %entry ], [ 7, %entry ]
; CHECK-NOT: dead
define i32 @control(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 -2, label %join  i8 1, label %join  i8 3, label %other ],
      !prof !{!"branch_weights", i32 10, i32 20, i32 40, i32 30}
dead:
  %circular = add i32 %circular, 1
  br label %join
other:
  br i1 true, label %join, label %join
join:
  %result = phi i32 [ 7, %entry ], [ 7, %entry ], [ %circular, %dead ], [ 8, %other ], [ 8, %other ]
  ret i32 %result
}

; CHECK-LABEL: @wide_switch(
; CHECK: icmp eq i128 %0, 18446744073709551616
define i1 @wide_switch(i128 %x) {
entry:
  switch i128 %x, label %join [ i128 18446744073709551616, label %found ]
found:
  br label %join
join:
  %result = phi i1 [ false, %entry ], [ true, %found ]
  ret i1 %result
}

; CHECK-LABEL: @calls(
; CHECK: tail call fastcc signext i32 (ptr, ...) @variadic(ptr null, i8 zeroext 1, double 2.0)
; CHECK: callbr void asm sideeffect "b $0", "!i"() to label %next [label %
; CHECK: invoke void @may_throw() to label %done unwind label %pad
; CHECK: landingpad { ptr, i32 } cleanup catch ptr @type_info filter [0 x ptr] zeroinitializer
; CHECK: resume { ptr, i32 }
define void @calls() personality ptr @personality {
  tail call fastcc signext i32 (ptr, ...) @variadic(ptr null, i8 zeroext 1, double 2.0)
  callbr void asm sideeffect "b $0", "!i"() to label %next [label %next]
next:
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup catch ptr @type_info filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %exception
done:
  unreachable
}

; CHECK-LABEL: @computed(
; CHECK: select i1 %0, ptr blockaddress(@computed, %[[LEFT:.*]]), ptr blockaddress(@computed, %[[RIGHT:.*]])
; CHECK: indirectbr ptr %{{.*}}, [label %[[LEFT]], label %[[RIGHT]]]
define i32 @computed(i1 %c) {
  %target = select i1 %c, ptr blockaddress(@computed, %left), ptr blockaddress(@computed, %right)
  indirectbr ptr %target, [label %left, label %right, label %left]
left:
  ret i32 1
right:
  ret i32 2
}
