; Functions with a static chain are not folded: a linker's veneer on the jump between them would destroy r12.
; RUN: thimble -Oz -ffunction-sections -S --target=thumbv7m-none-eabi %s -o - | FileCheck %s

; CHECK-COUNT-2: ldr{{(.w)?}} {{r[0-9]+}}, [r12]
define i32 @original(ptr nest %chain, i32 %factor) minsize optsize nounwind {
  %number = load i32, ptr %chain
  %product = mul i32 %number, %factor
  ret i32 %product
}

define i32 @copy(ptr nest %chain, i32 %factor) minsize optsize nounwind {
  %number = load i32, ptr %chain
  %product = mul i32 %number, %factor
  ret i32 %product
}
