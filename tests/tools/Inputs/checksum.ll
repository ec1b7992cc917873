target triple = "thumbv7em-none-eabihf"

@unrelated = global i32 0

define i32 @main() {
  %difference = xor i32 5, 5
  ret i32 %difference
}
