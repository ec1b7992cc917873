; Exception handlers of the A profile return with the saved status, and `sel` may read lane flags that were set elsewhere.
; RUN: thimble --verify --target=armv7a-none-eabi -S %s -o - | FileCheck %s
; RUN: thimble --verify --target=thumbv7a-none-eabi -Oz -S %s -o - | FileCheck %s

declare void @work()

; CHECK-LABEL: {{^}}irq:
; CHECK: bl work
; CHECK: subs{{(.w)?}} pc, lr, #4
define void @irq() nounwind "interrupt"="IRQ" {
  call void @work()
  ret void
}

; CHECK-LABEL: {{^}}select_lanes:
; CHECK: sel r0, r0, r1
define i32 @select_lanes(i32 %a, i32 %b) nounwind {
  %result = call i32 @llvm.arm.sel(i32 %a, i32 %b)
  ret i32 %result
}
