; The blocks that inline assembly jumps to survive the late passes, even one that it also falls into.
; RUN: thimble -O2 -mcpu=cortex-m4 --verify %s -o %t.o && %run-m4 %t.o
; RUN: thimble -Oz -mcpu=cortex-m4 --verify %s -o %t.o && %run-m4 %t.o
; RUN: thimble llc -O2 -mcpu=cortex-m4 -filetype=obj %s -o %t.o && %run-m4 %t.o

target triple = "thumbv7em-none-eabihf"

define i32 @both_ways(i32 %x) noinline nounwind {
  callbr void asm sideeffect "cmp $0, #0; beq ${1:l}", "r,!i,~{cc}"(i32 %x) to label %end [label %end]
end:
  ret i32 5
}

define i32 @empty_target(i32 %x) noinline nounwind {
  callbr void asm sideeffect "cmp $0, #0; beq ${1:l}", "r,!i,~{cc}"(i32 %x) to label %next [label %empty]
next:
  br label %end
empty:
  br label %end
end:
  ret i32 %x
}

define i32 @main() nounwind {
  %a = call i32 @both_ways(i32 0)
  %b = call i32 @both_ways(i32 1)
  %c = call i32 @empty_target(i32 0)
  %d = call i32 @empty_target(i32 3)
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %sum = add i32 %ab, %cd
  %result = sub i32 %sum, 13
  ret i32 %result
}
