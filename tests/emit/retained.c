// GNU ld keeps a retained section only if the object's header says that it has GNU's extensions.
// RUN: %cc-m3 -O2 -c %s -o %t.o && arm-none-eabi-ld --gc-sections %t.o -o %t && llvm-nm %t | FileCheck %s
// CHECK: version
__attribute__((used, retain)) static const char version[] = "1.0";

void _start(void) {}
