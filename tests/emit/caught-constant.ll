; A constant that an exception table names stays a symbol, though only one instruction loads it.
; RUN: thimble --verify -Oz -S --target=thumbv7m-none-eabi %s -o - | FileCheck %s

; CHECK: {{^}}.Ltype:
@type = private constant [8 x i8] c"failure\00"

declare void @raise(ptr)
declare i32 @__gxx_personality_v0(...)

define void @catches() minsize optsize personality ptr @__gxx_personality_v0 {
  invoke void @raise(ptr @type) to label %done unwind label %caught
caught:
  %exception = landingpad { ptr, i32 } catch ptr @type
  br label %done
done:
  ret void
}

; CHECK: {{^}}.Lroutine:
@routine = private constant [8 x i8] c"no code\00"

define void @has_odd_personality() minsize optsize personality ptr @routine {
  invoke void @raise(ptr @routine) to label %done unwind label %caught
caught:
  %exception = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}
