; A musttail call's result needs no code, whatever its type.
; RUN: thimble --verify --target=thumbv7m-none-eabi -O0 -S %s -o - | FileCheck %s
; RUN: thimble --verify --target=thumbv7m-none-eabi -Oz -S %s -o - | FileCheck %s

declare zeroext i1 @test(i32)
declare <17 x i1> @compare(i32)

; CHECK-LABEL: truth:
; CHECK: b{{(.w)?}} test
define zeroext i1 @truth(i32 %value) {
  %result = musttail call zeroext i1 @test(i32 %value)
  ret i1 %result
}

; CHECK-LABEL: lanes:
; CHECK: b{{(.w)?}} compare
define <17 x i1> @lanes(i32 %value) {
  %result = musttail call <17 x i1> @compare(i32 %value)
  ret <17 x i1> %result
}
