// GNU's and LLVM's assemblers both take the text's line table, and name the same files in it.
// DEFINE: %{lines} = llvm-dwarfdump --debug-line %t.o | FileCheck %s
// RUN: %cc-a9t -O2 -gdwarf-5 -fdebug-prefix-map=%S=. -fdebug-compilation-dir=/project -S %s -o %t.s
// RUN: arm-linux-gnueabihf-as %t.s -o %t.o && %{lines}
// RUN: llvm-mc -triple=armv7a-linux-gnueabihf -filetype=obj %t.s -o %t.o && %{lines}

// CHECK: version: 5
// CHECK: include_directories[ 0] = "/project"
// CHECK: file_names[ 1]:
// CHECK-NEXT: name: "{{.*}}assemblers.c"
// CHECK: 0x{{0+}} [[@LINE+1]] 0
int twice(int number) {
    return 2 * number;
}
