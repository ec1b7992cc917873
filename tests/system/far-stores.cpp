// A store beyond the reach of sp borrows a register, which must not be one that only a catch block still needs.
// RUN: %cxx-a9 -O2 %s -o %t && %qemu-a9 %t
// RUN: %cxx-a9t -Oz %s -o %t && %qemu-a9 %t

#define UNKNOWN __attribute__((weak))

UNKNOWN int add_or_throw(int throws, int a, int b, int c) {
    if (throws) throw 1;
    return a + b + c;
}

UNKNOWN void use(void *) noexcept {}

UNKNOWN int guarded(int throws, int a, int b, int c, const int *fallback) {
    short buffer[3000];
    int result, kept = *fallback;
    buffer[2999] = 1;
    try {
        result = add_or_throw(throws, a, b, c);
    } catch (...) {
        use(buffer);
        return kept;
    }
    use(buffer);
    return result;
}

int main() {
    int fallback = 42;
    return guarded(1, 2, 3, 4, &fallback) != 42;
}
