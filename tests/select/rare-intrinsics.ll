; Intrinsics and constraints that C's headers do not reach.
; RUN: thimble --verify --target=thumbv7a-linux-gnueabihf -S %s -o - | FileCheck %s
; RUN: not thimble --target=thumbv7em-none-eabihf -mcpu=cortex-m4 %s -o %t.o 2>&1 | grep "needs a floating-point unit"

; CHECK-LABEL: rounded:
; CHECK: vcvtr.u32.f64 s0, d0
define float @rounded(double %value) {
  %bits = call float @llvm.arm.vcvtru.f64(double %value)
  ret float %bits
}

; CHECK-LABEL: spaced:
; CHECK: .space 100
define void @spaced() {
  call i32 @llvm.arm.space(i32 100, i32 undef)
  ret void
}

; CHECK-LABEL: anywhere:
; CHECK: mov [[RESULT:r[0-9]+]], #5
; CHECK: str [[RESULT]], [r0]
define void @anywhere(ptr %result) {
  call void asm "mov $0, #5", "=*X"(ptr elementtype(i32) %result)
  ret void
}

; Two bits cannot count to the sixth lane, which is therefore off.
; CHECK-LABEL: uncounted_lane:
; CHECK: mov{{s?}} r0, #0
; CHECK-NEXT: bx lr
define i1 @uncounted_lane(i2 %base, i2 %count) {
  %mask = call <9 x i1> @llvm.get.active.lane.mask.v9i1.i2(i2 %base, i2 %count)
  %lane = extractelement <9 x i1> %mask, i32 5
  ret i1 %lane
}

; CHECK-LABEL: complex_output:
; CHECK: vldr [[PAIR:d[0-9]+]], [r1]
; CHECK: vstr [[PAIR]], [r0]
define void @complex_output(ptr %result, ptr %source) {
  call void asm "vldr ${0:P}, [$1]", "=*w,r"(ptr elementtype({ float, float }) %result, ptr %source)
  ret void
}

; CHECK-LABEL: saves_all:
; CHECK: push.w {r4, r5, r6, r7, r8, r9, r10, r11, lr}
; CHECK: vpush {d8, d9, d10, d11, d12, d13, d14, d15}
define void @saves_all() {
  call void @llvm.eh.unwind.init()
  ret void
}

declare i32 @personality(...)

; CHECK-LABEL: invokes_nothing:
; CHECK-NOT: bl
; CHECK: bx lr
define void @invokes_nothing() noinline optnone personality ptr @personality {
  invoke void @llvm.donothing() to label %done unwind label %pad
done:
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}
