// What the target's options change in selection.
// RUN: %frontend-m4 -O2 -mexecute-only -D__thread= %s -o - | thimble --verify -S - -o - | \
// RUN:   FileCheck %s --check-prefix=PURE
// RUN: %frontend-m4 -O2 -mlong-calls %s -o - | thimble --verify -S - -o - | FileCheck %s --check-prefix=LONG
// RUN: %frontend-a9 -O2 -fPIC %s -o - | thimble --verify -S - -o - | FileCheck %s --check-prefix=PIC
// RUN: %frontend-m0 -O2 %s -o - | thimble --verify -S - -o - | FileCheck %s --check-prefix=M0

// PURE-NOT: .word
// PURE-NOT: .long
// PURE-NOT: [pc

extern int shared[8];
extern __thread int own;
void callee(void);

// PIC-LABEL: address:
// PIC: shared(GOT_PREL)
int *address(void) {
    return &shared[3];
}

// PIC-LABEL: thread_local:
// PIC: __tls_get_addr
// PIC: own({{TLSGD|tlsgd}})
// M0-LABEL: thread_local:
// M0: bl __aeabi_read_tp
int thread_local(void) {
    return own;
}

// PURE-LABEL: constant:
// PURE: movt
// PURE: vmov
// PURE-NOT: vldr
float constant(float a) {
    return a * 3.14159f;
}

// LONG-LABEL: call:
// LONG: blx r
void call(void) {
    callee(), own++;
}

// M0-LABEL: same_time:
// M0-NOT: {{b(eq|ne|lt|le|gt|ge)}}
// M0: {{bx lr|pop}}
int same_time(int a, int b, int c, int d) {
    return __builtin_unpredictable(a < b) ? c : d;
}
