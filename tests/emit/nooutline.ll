; RUN: thimble -Oz --target=thumbv7m-none-eabi -S %s -o - | FileCheck %s --check-prefix=KEPT
; RUN: sed 's/"nooutline"//' %s | thimble -Oz --target=thumbv7m-none-eabi -S - -o - | FileCheck %s --check-prefix=SHARED

; KEPT-COUNT-2: str r1, [r0, #100]
; SHARED: str r1, [r0, #100]
; SHARED-NOT: #100

define internal void @fill(ptr %out, i32 %value) alwaysinline {
  %far = getelementptr i8, ptr %out, i32 100
  store volatile i32 %value, ptr %out
  store volatile i32 %value, ptr %out
  store volatile i32 %value, ptr %out
  store volatile i32 %value, ptr %out
  store volatile i32 %value, ptr %out
  store volatile i32 %value, ptr %far
  ret void
}

define void @first(ptr %out, i32 %value) nounwind "nooutline" {
  store volatile i32 1, ptr %out
  call void @fill(ptr %out, i32 %value)
  ret void
}

define void @second(ptr %out, i32 %value) nounwind "nooutline" {
  store volatile i32 2, ptr %out
  call void @fill(ptr %out, i32 %value)
  ret void
}
