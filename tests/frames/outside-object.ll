; An access before the start of a local object is undefined only if it runs, so it must compile.
; RUN: thimble --target=thumbv6m-none-eabi -O2 --verify -S %s -o - | FileCheck %s
; RUN: thimble --target=thumbv7em-none-eabihf -O2 --verify -S %s -o - | FileCheck %s
; RUN: thimble --target=thumbv7em-none-eabihf -Oz --verify -S %s -o - | FileCheck %s
; RUN: thimble --target=armv7a-linux-gnueabihf -mcpu=cortex-a9 -O0 --verify -S %s -o - | FileCheck %s
; RUN: thimble --target=armv7a-linux-gnueabihf -mcpu=cortex-a9 -O2 --verify -S %s -o - | FileCheck %s

declare void @fill(ptr)

; CHECK-LABEL: before:
; CHECK-NOT: [sp, #-
define i64 @before(i32 %word, float %number) {
  %object = alloca [2 x i64]
  call void @fill(ptr %object)
  %near = getelementptr i8, ptr %object, i32 -32
  %nearer = getelementptr i8, ptr %object, i32 -28
  %far = getelementptr i8, ptr %object, i32 -128
  store i32 %word, ptr %near
  store float %number, ptr %nearer
  call void @fill(ptr %object)
  %value = load i64, ptr %far
  ret i64 %value
}
