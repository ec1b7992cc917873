; The allocator's checker asks nothing of the half of a result that is never written.
; RUN: thimble --verify --target=armv7a-linux-gnueabihf -mcpu=cortex-a9 -S %s -o - | FileCheck %s

; CHECK: {{vmov.f64|vorr}} d0, d1
define <2 x i64> @widen(<1 x i64> %first, <1 x i64> %second) {
  %wide = shufflevector <1 x i64> %first, <1 x i64> %second, <2 x i32> <i32 1, i32 poison>
  ret <2 x i64> %wide
}
