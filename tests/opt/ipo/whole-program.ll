; RUN: thimble --whole-program --keep=entry,other --emit-llvm %s -o - 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=@helper --implicit-check-not=@unreached --implicit-check-not=warning
; RUN: thimble --whole-program --keep=enrty --emit-llvm %s -o - 2>&1 | FileCheck %s --check-prefix=MISSPELLED
; MISSPELLED: warning: the whole program is dropped: no kept symbol is defined

define i32 @helper() {
  ret i32 7
}

; CHECK: define i32 @entry()
; CHECK-NEXT: ret i32 7
define i32 @entry() {
  %result = call i32 @helper()
  ret i32 %result
}

; CHECK: define void @other()
define void @other() {
  ret void
}

define void @unreached() {
  ret void
}
