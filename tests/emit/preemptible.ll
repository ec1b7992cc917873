; A local function is not folded into an equal one that the dynamic linker may replace.
; RUN: thimble -Oz -fPIC -S %s -o - | FileCheck %s --check-prefix=LIBRARY
; RUN: thimble -Oz -fPIE -S %s -o - | FileCheck %s --check-prefix=PROGRAM
; LIBRARY: bl own
; PROGRAM: bl exported

target triple = "thumbv7a-unknown-linux-gnueabihf"

define dso_local i32 @exported(i32 %value) minsize noinline nounwind {
  %square = mul i32 %value, %value
  ret i32 %square
}

define internal i32 @own(i32 %value) minsize noinline nounwind {
  %square = mul i32 %value, %value
  ret i32 %square
}

define i32 @caller(i32 %value) minsize nounwind {
  %square = call i32 @own(i32 %value)
  %sum = add i32 %square, %value
  ret i32 %sum
}
