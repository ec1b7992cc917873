; reassoc lets an operation be rearranged only with others that have it, and never across a fence.
; RUN: thimble --verify --emit-llvm --target=armv7-linux-gnueabihf %s -o - | FileCheck %s

; CHECK-LABEL: @both(
; CHECK-NEXT: ret float %0
define float @both(float %x, float %y) {
  %sum = fadd fast float %x, %y
  %result = fsub fast float %sum, %y
  ret float %result
}

; CHECK-LABEL: @only_outer(
; CHECK-NEXT: fadd
; CHECK-NEXT: fsub
define float @only_outer(float %x, float %y) {
  %sum = fadd float %x, %y
  %result = fsub fast float %sum, %y
  ret float %result
}

; CHECK-LABEL: @fenced(
; CHECK-COUNT-2: fadd
define float @fenced(float %x) {
  %sum = fadd fast float %x, 1.0e10
  %fenced = call float @llvm.arithmetic.fence.f32(float %sum)
  %result = fadd fast float %fenced, -1.0e10
  ret float %result
}
