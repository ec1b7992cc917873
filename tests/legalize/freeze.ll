; A frozen value is arbitrary if it broke a promise, so the promise says nothing about it.
; RUN: thimble --verify --target=thumbv7m-none-eabi -S %s -o - | FileCheck %s

; CHECK-LABEL: loaded:
; CHECK: and{{.*}} #1
define i32 @loaded(ptr %address) {
  %value = load i32, ptr %address, !range !{i32 0, i32 2}
  %frozen = freeze i32 %value
  %bit = and i32 %frozen, 1
  ret i32 %bit
}

; CHECK-LABEL: passed:
; CHECK: and{{.*}} #1
define i32 @passed(i32 range(i32 0, 2) %value) {
  %frozen = freeze i32 %value
  %bit = and i32 %frozen, 1
  ret i32 %bit
}
