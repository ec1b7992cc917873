// The four models of thread-local storage. tests/system/linux.test runs them.
// RUN: %frontend-a9 -O2 -fPIC %s -o - | thimble --verify -S - -o - | FileCheck %s --ignore-case --check-prefix=LIBRARY
// RUN: %frontend-a9t -O2 -fPIE %s -o - | thimble --verify -S - -o - | FileCheck %s --ignore-case --check-prefix=PROGRAM

extern __thread int foreign;
static __thread int first, second;
__attribute__((tls_model("local-dynamic"))) __thread int asking;

// LIBRARY-LABEL: outside:
// LIBRARY: foreign(TLSGD)
// PROGRAM-LABEL: outside:
// PROGRAM: foreign(GOTTPOFF)
int outside(void) {
    return foreign;
}

// LIBRARY-LABEL: alone:
// LIBRARY: first(TLSGD)
// PROGRAM-LABEL: alone:
// PROGRAM: first(TPOFF)
int alone(void) {
    return first++;
}

// LIBRARY-LABEL: together:
// LIBRARY: bl __tls_get_addr
// LIBRARY-NOT: __tls_get_addr
// LIBRARY-DAG: (TLSLDM)
// LIBRARY-DAG: first(TLSLDO)
// LIBRARY-DAG: second(TLSLDO)
void together(void) {
    if (first++) second++;
}

// LIBRARY-LABEL: asked:
// LIBRARY: asking(TLSLDM)
int asked(void) {
    return asking;
}
