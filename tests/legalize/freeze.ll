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

declare void @use(i32)

; Each user sees the same value of an undefined member.
; CHECK-LABEL: member:
; CHECK-COUNT-2: mov{{.*}} r0,
define void @member() {
  %frozen = freeze { i32, i32 } { i32 undef, i32 1 }
  %first = extractvalue { i32, i32 } %frozen, 0
  call void @use(i32 %first)
  call void @use(i32 %first)
  ret void
}

; CHECK-LABEL: lane:
; CHECK-COUNT-2: mov{{.*}} r0,
define void @lane(i32 %value) {
  %half = insertelement <2 x i32> poison, i32 %value, i32 0
  %frozen = freeze <2 x i32> %half
  %second = extractelement <2 x i32> %frozen, i32 1
  call void @use(i32 %second)
  call void @use(i32 %second)
  ret void
}

; CHECK-LABEL: shuffled:
; CHECK: bl use
; CHECK-NEXT: mov r0,
define void @shuffled(<2 x i32> %given) {
  %half = shufflevector <2 x i32> %given, <2 x i32> poison, <2 x i32> <i32 1, i32 poison>
  %frozen = freeze <2 x i32> %half
  %second = extractelement <2 x i32> %frozen, i32 1
  call void @use(i32 %second)
  call void @use(i32 %second)
  ret void
}

; CHECK-LABEL: aligned:
; CHECK: bic{{.*}} #7
define i32 @aligned(ptr align 8 %address) {
  %frozen = freeze ptr %address
  %number = ptrtoint ptr %frozen to i32
  %rounded = and i32 %number, -8
  ret i32 %rounded
}

; CHECK-LABEL: merged:
; CHECK: bl use
; CHECK-COUNT-2: and{{.*}} #1
define i32 @merged(i1 %condition, i1 %truth) {
entry:
  br i1 %condition, label %set, label %join
set:
  call void @use(i32 0)
  %number = zext i1 %truth to i32
  br label %join
join:
  %value = phi i32 [ %number, %set ], [ poison, %entry ]
  %frozen = freeze i32 %value
  %bit = and i32 %frozen, 1
  ret i32 %bit
}

; The amount is at least 24 unless the shift is poison. The machine shifts by its lowest byte.
; CHECK-LABEL: shifted:
; CHECK: and{{.*}} #31
define i32 @shifted(i32 %value, i32 %amount) {
  %large = or i32 %amount, 24
  %shifted = ashr i32 %value, %large
  %frozen = freeze i32 %shifted
  %byte = trunc i32 %frozen to i8
  %result = sext i8 %byte to i32
  ret i32 %result
}

declare void @use_pair(i64)

; CHECK-LABEL: cast_lanes:
; CHECK-COUNT-2: mov{{.*}} r1,
define void @cast_lanes(i32 %value) {
  %half = insertelement <2 x i32> poison, i32 %value, i32 0
  %pair = bitcast <2 x i32> %half to i64
  %frozen = freeze i64 %pair
  call void @use_pair(i64 %frozen)
  call void @use_pair(i64 %frozen)
  ret void
}

; CHECK-LABEL: extracted:
; CHECK-COUNT-2: mov{{.*}} r1,
define void @extracted(i32 %value) noinline optnone {
  %whole = insertvalue { i64, i32 } undef, i32 %value, 1
  %pair = extractvalue { i64, i32 } %whole, 0
  %frozen = freeze i64 %pair
  call void @use_pair(i64 %frozen)
  call void @use_pair(i64 %frozen)
  ret void
}
