// A linker script that moves a function's section to RAM gets all of its code.
// DEFINE: %{compile} = thimble cc -mcpu=cortex-m4 -mthumb -ffunction-sections -S %s -o -
// RUN: %{compile} -Oz | FileCheck %s --check-prefixes=CHECK,OUTLINED
// RUN: %{compile} -Oz -mno-outline | FileCheck %s --implicit-check-not=outlined
// RUN: %{compile} -Oz -mno-outline -moutline | FileCheck %s --check-prefixes=CHECK,OUTLINED
// RUN: %frontend-m4 -Oz %s -o %t.bc
// RUN: thimble cc -Oz -ffunction-sections -mno-outline -S %t.bc -o - | FileCheck %s --implicit-check-not=outlined
// RUN: %{compile} -Os | FileCheck %s --implicit-check-not=outlined

// CHECK: .section .text.erase_page,
// OUTLINED: bl outlined
void send(int, int, int);
int status(void);

#define RECOVER()                                                                                                      \
    if (__builtin_expect(status() < 0, 0)) send(0x1234, 6, 1), send(0x4321, 5, 0), send(0x7777, 9, 2)

void erase_page(int page) {
    RECOVER();
    send(page, 0x20, 3);
    RECOVER();
    while (status()) continue;
}

void erase_all(void) {
    RECOVER();
    send(0, 0xc7, 0);
    RECOVER();
    while (status()) continue;
}
