; An alias of a function is a function, whatever type it states, so that a linker switches to Thumb for it.
; RUN: thimble --target=thumbv7a-linux-gnueabihf %s -o %t.o && llvm-readelf -s %t.o | FileCheck %s

; CHECK-DAG: FUNC {{.*}} near
; CHECK-DAG: FUNC {{.*}} far
@near = alias i8, ptr @code
@far = alias i8, ptr @near

define void @code() {
  ret void
}
