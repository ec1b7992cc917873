; An indirect branch may have nowhere to go.
; RUN: thimble -O2 --verify -S --target=thumbv7m-none-eabi %s -o - | FileCheck %s

; CHECK: nowhere:
define void @nowhere() {
  indirectbr ptr undef, []
}
