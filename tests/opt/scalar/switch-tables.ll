; RUN: thimble opt --verify -S -passes=switch-tables %s | FileCheck %s

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"

$table = comdat any

; The table is in no group, since an inliner may carry its use out of the function.
; CHECK: = private unnamed_addr constant [4 x i16] [i16 -300, i16 7, i16 9, i16 1000]{{$}}

; CHECK-LABEL: @table(
; CHECK-NOT: switch i32
; CHECK: load i16
; CHECK-NEXT: sext
define linkonce_odr i32 @table(i32 %x) comdat {
entry:
  switch i32 %x, label %end [ i32 3, label %a  i32 4, label %b  i32 5, label %c  i32 6, label %d ]
a:
  br label %end
b:
  br label %end
c:
  br label %end
d:
  br label %end
end:
  %v = phi i32 [ 0, %entry ], [ -300, %a ], [ 7, %b ], [ 9, %c ], [ 1000, %d ]
  ret i32 %v
}

; CHECK-LABEL: @linear(
; CHECK-NOT: switch i32
; CHECK: mul i32 %{{.*}}, 7
define i32 @linear(i32 %x) {
entry:
  switch i32 %x, label %end [ i32 0, label %a  i32 1, label %b  i32 2, label %c ]
a:
  br label %end
b:
  br label %end
c:
  br label %end
end:
  %v = phi i32 [ 0, %entry ], [ 100, %a ], [ 107, %b ], [ 114, %c ]
  ret i32 %v
}

; Where the sum is poison, it cannot stand for undef.
; CHECK-LABEL: @undef_entry(
; CHECK: switch i32
define i32 @undef_entry(i32 %x, i32 %y) {
entry:
  %sum = add nsw i32 %y, 1
  switch i32 %x, label %end [ i32 0, label %a  i32 1, label %b  i32 2, label %c ]
a:
  br label %end
b:
  br label %end
c:
  br label %end
end:
  %v = phi i32 [ %sum, %entry ], [ %sum, %a ], [ undef, %b ], [ %sum, %c ]
  %w = phi i32 [ 0, %entry ], [ 1, %a ], [ 2, %b ], [ 3, %c ]
  %both = or i32 %v, %w
  ret i32 %both
}
