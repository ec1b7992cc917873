// Makes each allocation of a compilation fail in turn. The build wraps the functions that Thimble gets its memory from.
#include "unit.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <thimble.h>

static atomic_int allocations_left, held_blocks;
static atomic_size_t mapped_bytes;

void *__real_malloc(size_t size);
void *__real_mmap(void *place, size_t size, int protection, int flags, int file, off_t offset);
int __real_munmap(void *place, size_t size);
void __real_free(void *block);

void *__wrap_malloc(size_t size) {
    if (allocations_left-- <= 0) return NULL;
    held_blocks++;
    return __real_malloc(size);
}

void *__wrap_mmap(void *place, size_t size, int protection, int flags, int file, off_t offset) {
    if (allocations_left-- <= 0) return MAP_FAILED;
    mapped_bytes += size;
    return __real_mmap(place, size, protection, flags, file, offset);
}

int __wrap_munmap(void *place, size_t size) {
    mapped_bytes -= size;
    return __real_munmap(place, size);
}

void __wrap_free(void *block) {
    held_blocks -= block != NULL;
    __real_free(block);
}

static void count_errors(void *count, ThimbleSeverity severity, const char *message) {
    *(unsigned *)count += severity == THIMBLE_ERROR && *message;
}

static void fail_each_allocation(unsigned threads) {
    enum { FUNCTIONS = 3000 };
    static char text[100 * FUNCTIONS];
    int size = sprintf(text, "target triple = \"thumbv7m-none-eabi\"\n");
    for (int i = 0; i < FUNCTIONS; i++)
        size += sprintf(text + size, "define i32 @f%d(i32 %%x) { %%y = udiv i32 %%x, 7 ret i32 %%y }\n", i);

    ThimbleStatus status = THIMBLE_OUT_OF_MEMORY;
    int allowed = 0;
    for (; status == THIMBLE_OUT_OF_MEMORY; allowed++) {
        unsigned errors = 0;
        ThimbleOutput output;
        ThimbleOptions options = {.threads = threads, .diagnose = count_errors, .context = &errors};
        allocations_left = allowed;
        status = thimble_compile(&(ThimbleInput){"x.ll", text, (size_t)size}, 1, &options, &output);
        assert_int_equal(errors, status != THIMBLE_SUCCESS);
        assert_int_equal(held_blocks, status == THIMBLE_SUCCESS);
        assert_int_equal(mapped_bytes, 0);
        free(output.bytes);
    }
    allocations_left = INT_MAX; // a build that counts lines allocates as it exits
    assert_int_equal(status, THIMBLE_SUCCESS);
    assert_true(allowed > 5);
}

TEST(a_lack_of_memory_is_an_error_and_leaks_nothing) {
    fail_each_allocation(1);
}

TEST(also_on_several_threads) {
    fail_each_allocation(4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lack_of_memory_is_an_error_and_leaks_nothing),
        cmocka_unit_test(also_on_several_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
