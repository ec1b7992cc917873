; RUN: thimble --verify -S --target=thumbv7a-linux-gnueabihf -mcpu=cortex-a9 %s -o - | FileCheck %s

; Selection makes the table of indices, after it has sized its own tables.
; CHECK-LABEL: scattered:
; CHECK: vtbl.8
define <16 x i8> @scattered(<16 x i8> %a, <16 x i8> %b) {
  %mixed = shufflevector <16 x i8> %a, <16 x i8> %b, <16 x i32> <i32 3, i32 30, i32 9, i32 1, i32 22, i32 14, i32 7,
      i32 17, i32 2, i32 27, i32 12, i32 5, i32 19, i32 0, i32 25, i32 11>
  ret <16 x i8> %mixed
}

; The first register of a volatile ldrd is never its base.
; CHECK-LABEL: wide_register:
; CHECK-NOT: ldrd r0, r1, [r0]
; CHECK: ldrd
define i64 @wide_register(ptr %address) {
  %value = load volatile i64, ptr %address, align 8
  ret i64 %value
}
