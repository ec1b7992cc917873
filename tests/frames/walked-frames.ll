; An unoptimized caller keeps the frame record that its callee reads.
; RUN: thimble -O0 --verify -S %s -o - | FileCheck %s

target triple = "armv7a-unknown-linux-gnueabihf"

; CHECK-LABEL: caller:
; CHECK: push {r11, lr}
; CHECK: mov r11, sp
; CHECK: bl callee
define ptr @caller() noinline optnone {
  %address = call ptr @callee()
  ret ptr %address
}

define ptr @callee() noinline optnone {
  %address = call ptr @llvm.returnaddress(i32 1)
  ret ptr %address
}

declare ptr @llvm.returnaddress(i32)
