; Operations that ARM's libgcc has no routine for, and conversions of wide integers. Each operand comes from a volatile
; load, so that nothing folds, and `main` returns the number of the first check that fails.
; RUN: thimble --verify --target=thumbv7em-none-eabihf -mcpu=cortex-m4 -mfpu=fpv4-sp-d16 %s -o %t.o
; RUN: llvm-objdump -r %t.o | FileCheck %s --implicit-check-not=ti3 --implicit-check-not=__mulo
; RUN: %run-m4 %t.o
; RUN: thimble --verify -O0 --target=thumbv6m-none-eabi %s -o %t.o && %run-m0 %t.o
; CHECK: __aeabi_ul2d

@large = global i128 -85070591730234615865843651857942052871 ; -(2^126 + 7)
@small = global i128 10
@odd = global i37 -3
@tie = global i128 18446744073709553665 ; 2^64 + 2^11 + 1, just above half way between two doubles
@huge = global double 0x4630000000000000 ; 2^100

define i32 @main() {
  %large = load volatile i128, ptr @large
  %small = load volatile i128, ptr @small
  %odd = load volatile i37, ptr @odd
  %tie = load volatile i128, ptr @tie
  %huge = load volatile double, ptr @huge

  %quotient = sdiv i128 %large, %small
  %ok1 = icmp eq i128 %quotient, -8507059173023461586584365185794205287
  %remainder = srem i128 %large, %small
  %ok2 = icmp eq i128 %remainder, -1
  %product = mul i128 %large, %large
  %ok3 = icmp eq i128 %product, 170141183460469231731687303715884105777
  %shifted = ashr i128 %large, %small
  %ok4 = icmp eq i128 %shifted, -83076749736557242056487941267521537
  %zeros = call i37 @llvm.ctlz.i37(i37 %odd, i1 false)
  %halved = lshr i37 %odd, 1
  %mixed = add i37 %halved, %zeros
  %ok5 = icmp eq i37 %mixed, 68719476734
  %rounded = uitofp i128 %tie to double
  %ok6 = fcmp oeq double %rounded, 0x43F0000000000001
  %whole = fptosi double %huge to i128
  %ok7 = icmp eq i128 %whole, 1267650600228229401496703205376
  %clamped = call i8 @llvm.fptosi.sat.i8.f64(double %huge)
  %ok8 = icmp eq i8 %clamped, 127
  %narrow = trunc i128 %large to i64
  %checked = call { i64, i1 } @llvm.smul.with.overflow.i64(i64 %narrow, i64 1317624576693539402)
  %ok9 = extractvalue { i64, i1 } %checked, 1

  %r9 = select i1 %ok9, i32 0, i32 9
  %r8 = select i1 %ok8, i32 %r9, i32 8
  %r7 = select i1 %ok7, i32 %r8, i32 7
  %r6 = select i1 %ok6, i32 %r7, i32 6
  %r5 = select i1 %ok5, i32 %r6, i32 5
  %r4 = select i1 %ok4, i32 %r5, i32 4
  %r3 = select i1 %ok3, i32 %r4, i32 3
  %r2 = select i1 %ok2, i32 %r3, i32 2
  %r1 = select i1 %ok1, i32 %r2, i32 1
  ret i32 %r1
}

declare i37 @llvm.ctlz.i37(i37, i1)
declare i8 @llvm.fptosi.sat.i8.f64(double)
declare { i64, i1 } @llvm.smul.with.overflow.i64(i64, i64)
