// The shared library of linux.test: every TLS model, visibility, interposition, ifunc and a constructor.
#include <stdatomic.h>

_Thread_local int general = 1;
static _Thread_local int local_first = 2, local_second = 3;
__attribute__((tls_model("initial-exec"))) _Thread_local long long initial = 4;

atomic_int finished;
int started;
__attribute__((visibility("hidden"))) int hidden_table[3] = {10, 20, 30};

__attribute__((constructor)) static void start(void) {
    started = hidden_table[1];
}

// The program has its own.
__attribute__((weak)) const char *name(void) {
    return "library";
}

const char *ask_name(void) {
    return name();
}

static int twice(int value) {
    return 2 * value;
}

static int (*choose(void))(int) {
    return twice;
}

int scale(int value) __attribute__((ifunc("choose")));

int step(int amount) {
    general += amount;
    local_first += amount;
    local_second ^= local_first;
    initial += (long long)amount << 32;
    return local_first;
}
