; A variadic musttail call passes on the unnamed arguments, in registers and on the stack, past a call and va_start.
; DEFINE: %{triple} = unused
; DEFINE: %{compile} = thimble --verify --target=%{triple} %s -o %t.o
; REDEFINE: %{triple} = thumbv6m-none-eabi
; RUN: %{compile} -O2 && %run-m0 %t.o
; REDEFINE: %{triple} = thumbv7em-none-eabihf
; RUN: %{compile} -Oz && %run-m4 %t.o
; REDEFINE: %{triple} = armv7a-linux-gnueabihf
; RUN: %{compile} -O0 && %run-a9 %t.o && %{compile} -O2 && %run-a9 %t.o

@format = constant [18 x i8] c"%d %d %d %d %d %s\00"
@end = constant [4 x i8] c"end\00"
@expected = constant [15 x i8] c"<1 2 3 4 5 end\00"

declare i32 @sprintf(ptr, ptr, ...)
declare i32 @strcmp(ptr, ptr)
declare ptr @memset(ptr, i32, i32)

@first = global i32 0

define internal i32 @peek(ptr %buffer, ptr %format, ...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %value = va_arg ptr %list, i32
  store i32 %value, ptr @first
  call void @llvm.va_end(ptr %list)
  %length = musttail call i32 (ptr, ptr, ...) @sprintf(ptr %buffer, ptr %format, ...)
  ret i32 %length
}

define internal i32 @thunk(ptr %buffer, ptr %format, ...) {
  call ptr @memset(ptr %buffer, i32 60, i32 20) nobuiltin
  %rest = getelementptr i8, ptr %buffer, i32 1
  %length = musttail call i32 (ptr, ptr, ...) @peek(ptr %rest, ptr %format, ...)
  ret i32 %length
}

define i32 @main() {
  %buffer = alloca [32 x i8]
  call i32 (ptr, ptr, ...) @thunk(ptr %buffer, ptr @format, i32 1, i32 2, i32 3, i32 4, i32 5, ptr @end)
  %order = call i32 @strcmp(ptr %buffer, ptr @expected)
  %peeked = load i32, ptr @first
  %wrong = sub i32 %peeked, 1
  %result = or i32 %order, %wrong
  %fails = icmp ne i32 %result, 0
  %status = zext i1 %fails to i32
  ret i32 %status
}
