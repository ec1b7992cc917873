; Thumb-1 cannot load an address from the global offset table straight into r12, through which it makes a tail call.
; RUN: thimble --verify --target=thumbv6m-none-eabi -fPIC -Oz -S %s -o - | FileCheck %s

declare void @elsewhere()

; CHECK: ldr [[LOW:r[0-7]]], {{\[}}[[LOW]]]
; CHECK-NEXT: mov r12, [[LOW]]
; CHECK: bx r12
define void @forwards() nounwind {
  musttail call void @elsewhere()
  ret void
}
