; The reader joins a block to the one before it if only that one's jump leads there, unless the module is only converted.
; RUN: thimble -O2 --verify --emit-llvm --print-after=promote %s -o %t.ll 2>&1 | FileCheck %s
; RUN: llvm-as %s -o %t.bc && thimble -O2 --verify --emit-llvm --print-after=promote %t.bc -o %t.ll 2>&1 | FileCheck %s
; RUN: thimble -O0 --emit-llvm %s -o - | FileCheck %s --check-prefix=KEPT

declare i32 @get(i32)
@place = global ptr blockaddress(@f, %named)

; CHECK:      entry:
; CHECK-NEXT:   call i32 @get(i32 0)
; CHECK-NEXT:   call i32 @get(i32 1)
; CHECK-NEXT:   br label %loop
; CHECK:      loop:
; CHECK-NEXT:   phi i32 {{.*}}%entry ], {{.*}}%loop ]
; CHECK-NEXT:   call
; CHECK-NEXT:   icmp
; CHECK-NEXT:   br i1
; CHECK:      exit:
; CHECK:      with_phi:
; CHECK:      {{^}}address.{{[0-9]+}}:
; KEPT: empty:
; KEPT: second:
; KEPT: latch:
define i32 @f() {
entry:
  %a = call i32 @get(i32 0)
  br label %empty
empty:
  br label %second
second:
  %b = call i32 @get(i32 1)
  br label %loop
loop:
  %i = phi i32 [ %b, %second ], [ %next, %latch ]
  br label %latch
latch:
  %next = call i32 @get(i32 %i)
  %goes_on = icmp ne i32 %next, %a
  br i1 %goes_on, label %loop, label %exit
exit:
  br label %with_phi
with_phi:
  %result = phi i32 [ %next, %exit ]
  br label %named
named:
  ret i32 %result
}
