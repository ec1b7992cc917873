; The allocation checker follows thousands of slots across as many calls.
; RUN: thimble --verify -O0 --target armv7a-linux-gnueabihf -mcpu=cortex-a9 -S %s -o - | grep -c 'bl.ldexpf' | FileCheck %s
; CHECK: 4096

define <4096 x float> @f(<4096 x float> %x, <4096 x i32> %exponent) {
  %result = call <4096 x float> @llvm.ldexp.v4096f32.v4096i32(<4096 x float> %x, <4096 x i32> %exponent)
  ret <4096 x float> %result
}
