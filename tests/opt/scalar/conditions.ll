; RUN: thimble opt --verify -S -passes=conditions,simplify-flow,dead-code %s | FileCheck %s

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"

; CHECK-LABEL: @implied(
; CHECK: icmp
; CHECK-NOT: icmp
; CHECK: ret i1 true
define i1 @implied(i32 %x, i32 %y) {
  %less = icmp slt i32 %x, %y
  br i1 %less, label %yes, label %no
yes:
  %differs = icmp ne i32 %y, %x
  ret i1 %differs
no:
  ret i1 false
}

; CHECK-LABEL: @counter_is_nonnegative(
; CHECK: urem
define void @counter_is_nonnegative() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %r = srem i32 %i, 10
  call void @use(i32 %r)
  %next = add nsw i32 %i, 1
  br label %loop
}

; CHECK-LABEL: @threaded(
; CHECK: br i1
; CHECK-NOT: br i1
; CHECK: }
define i32 @threaded(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %join
a:
  call void @use(i32 0)
  br label %join
join:
  %flag = phi i32 [ 1, %a ], [ 0, %entry ]
  %sum = add i32 %x, %flag
  %set = icmp ne i32 %flag, 0
  br i1 %set, label %b, label %end
b:
  call void @use(i32 %sum)
  br label %end
end:
  ret i32 %sum
}

; CHECK-LABEL: @dereferenced(
; CHECK: ret i1 false
define i1 @dereferenced(ptr %p) {
  store i32 0, ptr %p
  %null = icmp eq ptr %p, null
  ret i1 %null
}

; CHECK-LABEL: @null_is_valid(
; CHECK: icmp eq
define i1 @null_is_valid(ptr %p) null_pointer_is_valid {
  store i32 0, ptr %p
  %null = icmp eq ptr %p, null
  ret i1 %null
}

declare void @use(i32)

; The flag is set only where it is set already, which no single walk can see.
; CHECK-LABEL: @constant_round_a_loop(
; CHECK-NOT: call
; CHECK: ret i32 1
define i32 @constant_round_a_loop(ptr %more) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 1, %entry ], [ %next, %latch ]
  %differs = icmp ne i32 %x, 1
  br i1 %differs, label %change, label %latch
change:
  %anything = call i32 @unknown()
  br label %latch
latch:
  %next = phi i32 [ %x, %loop ], [ %anything, %change ]
  %again = load volatile i1, ptr %more
  br i1 %again, label %loop, label %done
done:
  ret i32 %next
}

; A state that goes 0, 1, 2, 0 is always below 3, but not always below 2.
; CHECK-LABEL: @states_round_a_loop(
; CHECK: store volatile i1 true
; CHECK: store volatile i1 %
define void @states_round_a_loop(ptr %more) {
entry:
  br label %loop
loop:
  %state = phi i32 [ 0, %entry ], [ %next, %latch ]
  %valid = icmp ult i32 %state, 3
  store volatile i1 %valid, ptr %more
  %early = icmp ult i32 %state, 2
  store volatile i1 %early, ptr %more
  br i1 %early, label %step, label %latch
step:
  %stepped = add i32 %state, 1
  br label %latch
latch:
  %next = phi i32 [ 0, %loop ], [ %stepped, %step ]
  %again = load volatile i1, ptr %more
  br i1 %again, label %loop, label %done
done:
  ret void
}

declare i32 @unknown()
