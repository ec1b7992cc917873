; Two computed gotos share their targets, of which the first has no code of its own.
; RUN: thimble --verify --target=thumbv7em-none-eabihf -mcpu=cortex-m4 %s -o %t.o && %run-m4 %t.o

@targets = global [2 x ptr] [ptr blockaddress(@choose, %first), ptr blockaddress(@choose, %second)]

define i32 @choose(i32 %given, i1 %goes_left, i32 %index) noinline {
entry:
  %place = getelementptr ptr, ptr @targets, i32 %index
  %target = load volatile ptr, ptr %place
  br i1 %goes_left, label %left, label %right
left:
  indirectbr ptr %target, [label %first, label %second]
right:
  indirectbr ptr %target, [label %first, label %second]
first:
  %early = phi i32 [ %given, %left ], [ 1, %right ]
  br label %second
second:
  %result = phi i32 [ %early, %first ], [ %given, %left ], [ 2, %right ]
  ret i32 %result
}

define i32 @main() {
  %result = call i32 @choose(i32 9, i1 false, i32 1)
  %is_wrong = icmp ne i32 %result, 2
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
