; The combinations of vector operations that NEON does in one instruction.
; RUN: thimble --target=armv7a-linux-gnueabihf -mcpu=cortex-a9 -O2 --verify -S %s -o - | FileCheck %s
; RUN: thimble --target=thumbv7a-linux-gnueabihf -mcpu=cortex-a9 -O2 --verify -S %s -o - | FileCheck %s
; RUN: thimble --target=thumbv7a-linux-gnueabihf -mcpu=cortex-a9 -O0 --verify %s -o %t.o

; CHECK-LABEL: accumulate_long:
; CHECK: vmlal.u8 q0, d2, d3
define <8 x i16> @accumulate_long(<8 x i16> %sum, <8 x i8> %a, <8 x i8> %b) {
  %left = zext <8 x i8> %a to <8 x i16>
  %right = zext <8 x i8> %b to <8 x i16>
  %product = mul <8 x i16> %left, %right
  %result = add <8 x i16> %sum, %product
  ret <8 x i16> %result
}

; CHECK-LABEL: saturate:
; CHECK: vqsub.s16 q0, q0, q1
define <8 x i16> @saturate(<8 x i16> %a, <8 x i16> %b) {
  %left = sext <8 x i16> %a to <8 x i32>
  %right = sext <8 x i16> %b to <8 x i32>
  %difference = sub <8 x i32> %left, %right
  %below = call <8 x i32> @llvm.smin.v8i32(<8 x i32> %difference, <8 x i32> splat (i32 32767))
  %within = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %below, <8 x i32> splat (i32 -32768))
  %result = trunc <8 x i32> %within to <8 x i16>
  ret <8 x i16> %result
}

; CHECK-LABEL: average:
; CHECK: vrhadd.u8 q0, q{{[01]}}, q{{[01]}}
define <16 x i8> @average(<16 x i8> %a, <16 x i8> %b) {
  %left = zext <16 x i8> %a to <16 x i16>
  %right = zext <16 x i8> %b to <16 x i16>
  %sum = add <16 x i16> %left, %right
  %rounded = add <16 x i16> %sum, splat (i16 1)
  %half = lshr <16 x i16> %rounded, splat (i16 1)
  %result = trunc <16 x i16> %half to <16 x i8>
  ret <16 x i8> %result
}

; CHECK-LABEL: distance:
; CHECK: vabd.s32 q0, q{{[01]}}, q{{[01]}}
define <4 x i32> @distance(<4 x i32> %a, <4 x i32> %b) {
  %is_greater = icmp sgt <4 x i32> %a, %b
  %forward = sub <4 x i32> %a, %b
  %backward = sub <4 x i32> %b, %a
  %result = select <4 x i1> %is_greater, <4 x i32> %forward, <4 x i32> %backward
  ret <4 x i32> %result
}

; CHECK-LABEL: window:
; CHECK: vext.{{[0-9]+}} q0, q0, q1
define <4 x i32> @window(<4 x i32> %a, <4 x i32> %b) {
  %result = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 1, i32 2, i32 3, i32 4>
  ret <4 x i32> %result
}

; CHECK-LABEL: structures:
; CHECK: vld3.16
; CHECK: vst2.16
define void @structures(ptr %from, ptr %to) {
  %triples = load <12 x i16>, ptr %from, align 2
  %first = shufflevector <12 x i16> %triples, <12 x i16> poison, <4 x i32> <i32 0, i32 3, i32 6, i32 9>
  %third = shufflevector <12 x i16> %triples, <12 x i16> poison, <4 x i32> <i32 2, i32 5, i32 8, i32 11>
  %sum = add <4 x i16> %first, %third
  %pairs = shufflevector <4 x i16> %sum, <4 x i16> %first, <8 x i32> <i32 0, i32 4, i32 1, i32 5, i32 2, i32 6, i32 3, i32 7>
  store <8 x i16> %pairs, ptr %to, align 2
  ret void
}

; CHECK-LABEL: stepping:
; CHECK: vst1.32 {d0, d1}, [r0]!
; CHECK: vst1.32 {d2, d3}, [r0]
define void @stepping(ptr %to, <8 x i32> %value) optsize {
  store <8 x i32> %value, ptr %to, align 4
  ret void
}

; CHECK-LABEL: assembly:
; CHECK: vswp d0, d1
define <4 x i32> @assembly(<4 x i32> %value) {
  %result = call <4 x i32> asm "vswp ${0:e}, ${0:f}", "=x,0"(<4 x i32> %value)
  ret <4 x i32> %result
}
