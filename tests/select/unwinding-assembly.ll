; An exception that leaves inline assembly reaches the landing pad, with the values that were live there.
; RUN: thimble --verify -O2 -fPIE %s -o %t.o && arm-linux-gnueabihf-g++ %t.o -o %t && %qemu-a9 %t
; RUN: thimble --verify -O0 -mthumb -fPIE %s -o %t.o && arm-linux-gnueabihf-g++ %t.o -o %t && %qemu-a9 %t

target triple = "armv7a-unknown-linux-gnueabihf"

@_ZTIi = external constant ptr
declare ptr @__cxa_allocate_exception(i32)
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @__gxx_personality_v0(...)

define hidden i32 @throw_if(i32 %wanted) {
  %throws = icmp ne i32 %wanted, 0
  br i1 %throws, label %throw, label %return
throw:
  %exception = call ptr @__cxa_allocate_exception(i32 4)
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
return:
  ret i32 7
}

define i32 @guarded(i32 %wanted, i32 %kept) noinline personality ptr @__gxx_personality_v0 {
  %result = invoke i32 asm sideeffect unwind "bl throw_if", "={r0},{r0},~{r1},~{r2},~{r3},~{r12},~{lr}"(i32 %wanted)
      to label %done unwind label %pad
done:
  %sum = add i32 %result, %kept
  ret i32 %sum
pad:
  landingpad { ptr, i32 } catch ptr null
  ret i32 %kept
}

define i32 @main() {
  %returned = call i32 @guarded(i32 0, i32 30)
  %caught = call i32 @guarded(i32 1, i32 5)
  %sum = add i32 %returned, %caught
  %status = sub i32 %sum, 42
  ret i32 %status
}
