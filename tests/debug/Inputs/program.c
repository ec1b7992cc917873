typedef enum { RED, GREEN = 5 } Colour;
struct Point {
    int x, y;
};
struct Shape {
    struct Point corner;
    unsigned sides : 4, filled : 1;
    Colour colour;
    const char *name;
};

struct Shape square = {{3, 4}, 4, 1, GREEN, "square"};
volatile int sink;

__attribute__((noinline)) void observe(int value) {
    sink = value;
}

static inline __attribute__((always_inline)) int twice(int number) {
    observe(number);
    return number * 2;
}

__attribute__((noinline)) int walk(const struct Shape *shape, int count, long long wide) {
    static int calls;
    char buffer[24] = "stack";
    struct Point place = {shape->corner.x + count, shape->corner.y * count};
    int total = 0;
    calls += sink + 1;
    for (int step = sink; step < count; step++) {
        total += twice(step + 100);
        __asm__ volatile("" : : "r"(buffer) : "memory");
    }
    observe(-1);
    return total + place.x * place.y + (int)(wide >> sink) + calls + count;
}

int main(void) {
    return walk(&square, 3 + sink, 0x100000002 + sink) == 0;
}
