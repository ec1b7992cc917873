; Fletcher's 16-bit checksum, as a front end leaves it: every variable in memory, and a helper not yet inlined.
target triple = "thumbv7em-none-eabihf"

define internal i32 @add_modulo_255(i32 %a, i32 %b) nounwind {
  %sum = add nuw i32 %a, %b
  %wraps = icmp uge i32 %sum, 255
  br i1 %wraps, label %wrap, label %keep
wrap:
  %wrapped = sub i32 %sum, 255
  ret i32 %wrapped
keep:
  ret i32 %sum
}

define zeroext i16 @checksum(ptr %bytes, i32 %count) nounwind {
entry:
  %low = alloca i32
  %high = alloca i32
  %index = alloca i32
  store i32 0, ptr %low
  store i32 0, ptr %high
  store i32 0, ptr %index
  br label %test
test:
  %i = load i32, ptr %index
  %more = icmp ult i32 %i, %count
  br i1 %more, label %body, label %done
body:
  %address = getelementptr inbounds i8, ptr %bytes, i32 %i
  %byte = load i8, ptr %address
  %word = zext i8 %byte to i32
  %old_low = load i32, ptr %low
  %new_low = call i32 @add_modulo_255(i32 %old_low, i32 %word)
  store i32 %new_low, ptr %low
  %old_high = load i32, ptr %high
  %new_high = call i32 @add_modulo_255(i32 %old_high, i32 %new_low)
  store i32 %new_high, ptr %high
  %next = add nuw i32 %i, 1
  store i32 %next, ptr %index
  br label %test
done:
  %final_high = load i32, ptr %high
  %final_low = load i32, ptr %low
  %shifted = mul i32 %final_high, 256
  %both = or i32 %shifted, %final_low
  %result = trunc i32 %both to i16
  ret i16 %result
}
