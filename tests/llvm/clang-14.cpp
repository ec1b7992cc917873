// What clang 14 writes, as text and as bitcode, becomes the same IR, and LLVM 22 accepts that.
// RUN: clang-14 --target=thumbv7m-none-eabi -g -O2 -Xclang -disable-llvm-passes -emit-llvm -c %s -o %t.bc
// RUN: clang-14 --target=thumbv7m-none-eabi -g -O2 -Xclang -disable-llvm-passes -emit-llvm -S %s -o %t.ll
// RUN: thimble opt -S %t.bc -o %t.from-bitcode.ll && FileCheck %s < %t.from-bitcode.ll
// RUN: thimble opt -S %t.ll | FileCheck %s
// RUN: opt -disable-output %t.from-bitcode.ll 2>&1 | count 0

struct Shape {
    virtual int area();
    Shape *next;
};

// CHECK-LABEL: define {{.*}} @_Z5totali(
// CHECK: #dbg_declare(ptr
// CHECK: invoke {{.*}} to label %{{.*}} unwind label
// CHECK: landingpad { ptr, i32 } catch ptr null
int total(int count) {
    try {
        count += (new Shape)->area();
    } catch (...) {
    }
    return count;
}

// CHECK-LABEL: define {{.*}} @_ZN5ShapeC2Ev(
// CHECK: store ptr getelementptr (i8, ptr @_ZTV5Shape, i32 8), ptr

// CHECK-LABEL: define {{.*}} @_Z8is_emptyi(
// CHECK: callbr void asm sideeffect "cbz $0, ${1:l}", "l,!i"(i32
bool is_empty(int count) {
    asm goto("cbz %0, %l1" : : "l"(count) : : empty);
    return false;
empty:
    return true;
}
