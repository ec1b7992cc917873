// gdb sees classes, namespaces, templates and thread-local variables.
// RUN: %frontend-a9t -O0 -g -fno-exceptions -fno-rtti %s -o %t.bc && thimble %t.bc -o %t.o
// RUN: arm-linux-gnueabihf-gcc -static %t.o -o %t
// RUN: %gdb %t 'break shapes::Box<int>::area' continue 'print *this' 'ptype shapes::Base' \
// RUN:   backtrace 'info address counter' | FileCheck %s

namespace shapes {
struct Base {
    static const int limit = 7;
    virtual int area(int scale) const { return scale; }
    int sides = 4;
};

template <typename Length> struct Box : Base {
    int area(int scale) const override { return width * scale; }
    Length width = 5;
};
} // namespace shapes

thread_local int counter;

int main() {
    shapes::Box<int> box;
    const shapes::Base &base = box;
    return base.area(2) + counter;
}

// CHECK: shapes::Box<int>::area (this={{.*}}, scale=2)
// CHECK: $1 = {<shapes::Base> = {{{.*}}static limit = 7, sides = 4{{.*}}}, width = 5
// CHECK: virtual int area(int) const;
// CHECK: #1 {{.*}} main () at {{.*}}classes.cpp:25
// CHECK: "counter" is a thread-local variable at offset
