; RUN: not thimble --target=thumbv7m-none-eabi %s -o %t.o 2>&1 | FileCheck %s

declare void @other()

; Nothing needs saving here.
define i32 @constant() naked {
  call void asm sideeffect "cmp r0, #0", "~{cc},~{r1}"()
  ret i32 1
}

; CHECK: error: in function 'returns_after_call': a naked function has no frame, but this one must save registers
define void @returns_after_call() naked {
  call void @other()
  call void @other()
  ret void
}
