; An inner loop's promise to end must not pass to an endless loop around it.
; RUN: thimble --verify --emit-llvm --target=thumbv7m-none-eabi -O2 %s -o - | FileCheck %s --implicit-check-not=mustprogress
; RUN: thimble --verify --emit-llvm --target=thumbv7m-none-eabi -Oz %s -o - | FileCheck %s --implicit-check-not=mustprogress

; CHECK-LABEL: define i32 @two_latches(
; CHECK: icmp {{eq|ne}} i32 %{{.*}}, 7
define i32 @two_latches(i32 %start) {
entry:
  br label %head
head:
  %x = phi i32 [ %start, %entry ], [ %next, %inner ], [ %other, %outer ]
  %found = icmp eq i32 %x, 7
  br i1 %found, label %done, label %inner
inner:
  %next = mul i32 %x, %x
  %again = icmp ugt i32 %next, 99
  br i1 %again, label %head, label %outer, !llvm.loop !0
outer:
  %other = udiv i32 77, %next
  br label %head
done:
  ret i32 1
}

; CHECK-LABEL: define i32 @empty_outer(
; CHECK: icmp {{eq|ne}} i32 %{{.*}}, 7
define i32 @empty_outer(i32 %start) {
entry:
  br label %head
head:
  %x = phi i32 [ %start, %entry ], [ %next, %inner ], [ %next, %outer ]
  %found = icmp eq i32 %x, 7
  br i1 %found, label %done, label %inner
inner:
  %next = mul i32 %x, %x
  %again = icmp ugt i32 %next, 99
  br i1 %again, label %head, label %outer, !llvm.loop !0
outer:
  br label %head
done:
  ret i32 1
}

; CHECK-LABEL: define i32 @inner_never_repeats(
; CHECK: icmp {{eq|ne}} i32 %{{.*}}, 7
define i32 @inner_never_repeats(i32 %start) {
entry:
  br label %outer
outer:
  %x = phi i32 [ %start, %entry ], [ %next, %inner ]
  br label %head
head:
  %found = icmp eq i32 %x, 7
  br i1 %found, label %done, label %inner
inner:
  %next = mul i32 %x, %x
  %again = icmp ugt i32 %next, -1
  br i1 %again, label %head, label %outer, !llvm.loop !0
done:
  ret i32 1
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
