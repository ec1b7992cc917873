// Compiles and runs a script with calls, loops, objects, strings, regular expressions, JSON and exceptions.
#include "workload.h"

#include <duktape.h>

static const char script[] =
    "function check(ok) { if (!ok) throw new Error('wrong'); }\n"
    "function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }\n"
    "function primes(limit) { var found = [], crossed = [];\n"
    "  for (var i = 0; i < limit; i++) crossed[i] = false;\n"
    "  for (i = 2; i < limit; i++) if (!crossed[i]) { found.push(i);\n"
    "    for (var j = i * i; j < limit; j += i) crossed[j] = true; }\n"
    "  return found; }\n"
    "function Point(x, y) { this.x = x; this.y = y; }\n"
    "Point.prototype.plus = function (o) { return new Point(this.x + o.x, this.y ^ o.y); };\n"
    "check(fibonacci(15) === 610);\n"
    "var list = primes(1500); check(list.length === 239);\n"
    "var sum = list.reduce(function (p, n) { return p.plus(new Point(n, n << 3)); }, new Point(0, 0));\n"
    "var words = list.slice(0, 120).map(function (n) { return 'w' + (n * 7919 % 211).toString(16); }).sort();\n"
    "var counts = {}; words.forEach(function (w) { counts[w] = (counts[w] || 0) + 1; });\n"
    "var json = JSON.stringify({counts: counts, sum: sum, third: 1 / 3});\n"
    "check(JSON.stringify(JSON.parse(json)) === json);\n"
    "var text = words.join(' ').replace(/w([0-9]+)([a-f]*)/g, '$2-$1').toUpperCase();\n"
    "var caught = 0; for (var k = 0; k < 20; k++) try { null[k]; } catch (e) { caught++; }\n"
    "check(caught === 20); json + text + text.split(' ').length + encodeURIComponent(text.slice(0, 200));\n";

// Duktape seeds its hashes from its heap's address, so the heap must lie at the same place in every build.
enum { HEAP_ALIGNMENT = 1 << 24, POOL_SIZE = 1 << 22 };

typedef struct Block {
    struct Block *next_free;
    uint32_t size_class;
} Block;

static char *pool, *pool_end;
static Block *free_blocks[32];

static void *allocate(void *user, size_t size) {
    uint32_t size_class = 32 - __builtin_clz(size | 15);
    Block *block = free_blocks[size_class];
    if (block) {
        free_blocks[size_class] = block->next_free;
        return block + 1;
    }
    block = (Block *)pool;
    pool += sizeof *block + (1u << size_class);
    CHECK(pool < pool_end);
    block->size_class = size_class;
    return block + 1;
}

static void release(void *user, void *memory) {
    if (!memory) return;
    Block *block = (Block *)memory - 1;
    block->next_free = free_blocks[block->size_class];
    free_blocks[block->size_class] = block;
}

static void *reallocate(void *user, void *memory, size_t size) {
    if (!memory) return allocate(user, size);
    size_t capacity = 1u << ((Block *)memory)[-1].size_class;
    if (size <= capacity) return memory;
    void *larger = memcpy(allocate(user, size), memory, capacity);
    release(user, memory);
    return larger;
}

int main(void) {
    static char space[HEAP_ALIGNMENT + POOL_SIZE];
    pool = space + -(uintptr_t)space % HEAP_ALIGNMENT;
    pool_end = pool + POOL_SIZE;
    duk_context *context = duk_create_heap(allocate, reallocate, release, NULL, NULL);
    CHECK(context && duk_peval_string(context, script) == 0);
    size_t length;
    const char *result = duk_require_lstring(context, -1, &length);
    record_bytes(result, length);
    duk_destroy_heap(context);
    return report();
}
