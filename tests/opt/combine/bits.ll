; Trees that only move bits, formulas that shorten, and bits that nothing uses.
; RUN: thimble opt -passes=combine -S %s | FileCheck %s
target triple = "thumbv7em-none-eabihf"

; CHECK-LABEL: @big_endian_half(
; CHECK-NEXT: load i16, ptr %{{.*}}, align 1
; CHECK-NEXT: @llvm.bswap.i16
; CHECK-NEXT: zext
; CHECK-NEXT: ret
define i32 @big_endian_half(ptr %p) {
  %q = getelementptr i8, ptr %p, i32 1
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %high = shl i32 %x, 8
  %r = or i32 %high, %y
  ret i32 %r
}

; CHECK-LABEL: @store_between_loads(
; CHECK-COUNT-2: load i8
define i32 @store_between_loads(ptr %p, ptr %other) {
  %q = getelementptr i8, ptr %p, i32 1
  %a = load i8, ptr %p
  store i8 0, ptr %other
  %b = load i8, ptr %q
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %high = shl i32 %y, 8
  %r = or i32 %high, %x
  ret i32 %r
}

; CHECK-LABEL: @reverse_four_bits(
; CHECK-NEXT: @llvm.bitreverse.i4
; CHECK-NEXT: ret
define i4 @reverse_four_bits(i4 %x) {
  %pairs = call i4 @llvm.fshl.i4(i4 %x, i4 %x, i4 2)
  %down = lshr i4 %pairs, 1
  %even = and i4 %down, 5
  %up = shl i4 %pairs, 1
  %odd = and i4 %up, 10
  %r = or i4 %even, %odd
  ret i4 %r
}

; CHECK-LABEL: @majority(
; CHECK-COUNT-4: {{ (and|or|xor) }}
; CHECK-NEXT: ret
define i32 @majority(i32 %a, i32 %b, i32 %c) {
  %ab = and i32 %a, %b
  %ac = and i32 %a, %c
  %bc = and i32 %b, %c
  %two = xor i32 %ab, %ac
  %r = xor i32 %two, %bc
  ret i32 %r
}

; CHECK-LABEL: @implied_test(
; CHECK-NEXT: and i32 %{{.*}}, 7
; CHECK-NEXT: icmp ne
; CHECK-NEXT: ret
define i1 @implied_test(i32 %x) {
  %few = and i32 %x, 7
  %many = and i32 %x, 39
  %a = icmp ne i32 %few, 0
  %b = icmp ne i32 %many, 0
  %r = and i1 %a, %b
  ret i1 %r
}

; The second operand may be poison where the first is false.
; CHECK-LABEL: @guarded(
; CHECK-NEXT: select i1
define i1 @guarded(i1 %a, i1 %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}

; The sum may overflow once the mask is gone.
; CHECK-LABEL: @unused_mask(
; CHECK-NEXT: = add i32
; CHECK-NEXT: trunc
define i8 @unused_mask(i32 %x, i32 %y) {
  %low = and i32 %x, 65535
  %sum = add nsw i32 %low, %y
  %r = trunc i32 %sum to i8
  ret i8 %r
}

; A mask of 64 bits is not all ones in a wider type.
; CHECK-LABEL: @top_bit_of_65(
; CHECK: icmp
define i1 @top_bit_of_65(i65 %x) {
  %low = trunc i65 %x to i64
  %back = zext i64 %low to i65
  %r = icmp ne i65 %x, %back
  ret i1 %r
}

; CHECK-LABEL: @clamp(
; CHECK-NEXT: @llvm.smax.i32(i32 %{{.*}}, i32 0)
; CHECK-NEXT: @llvm.smin.i32(i32 %{{.*}}, i32 255)
define i32 @clamp(i32 %x) {
  %outside = icmp ugt i32 %x, 255
  %negative = icmp slt i32 %x, 0
  %bound = select i1 %negative, i32 0, i32 255
  %r = select i1 %outside, i32 %bound, i32 %x
  ret i32 %r
}
