// Lets a bare-metal newlib program run under qemu-arm: a start routine, and newlib's system calls on top of Linux's.
#include <errno.h>
#include <stddef.h>
#include <stdlib.h>

#include "linux_call.h"

enum { LINUX_EXIT = 1, LINUX_READ = 3, LINUX_WRITE = 4, LINUX_BRK = 45 };

int main(int argument_count, char **arguments);
void __libc_init_array(void);
void __libc_fini_array(void);

void _start(void) {
    static char *arguments[] = {"program", NULL};
    atexit(__libc_fini_array);
    __libc_init_array();
    exit(main(1, arguments));
}

void *__dso_handle;
void _init(void) {}
void _fini(void) {}

void _exit(int status) {
    for (;;) linux_call(LINUX_EXIT, status, NULL, 0, 0);
}

// Only `raise` calls this. The status is the one that a shell shows for the signal.
int _kill(int process, int signal) {
    _exit(128 + signal);
}

int _getpid(void) {
    return 1;
}

int _read(int file, void *bytes, int size) {
    return linux_call(LINUX_READ, file, bytes, size, 0);
}

int _write(int file, const void *bytes, int size) {
    return linux_call(LINUX_WRITE, file, bytes, size, 0);
}

void *_sbrk(ptrdiff_t growth) {
    int end = linux_call(LINUX_BRK, 0, NULL, 0, 0);
    if (linux_call(LINUX_BRK, end + growth, NULL, 0, 0) == end + growth) return (void *)end;
    errno = ENOMEM;
    return (void *)-1;
}

static int unsupported(void) {
    errno = ENOSYS;
    return -1;
}

#define UNSUPPORTED(name) int name##_entry(void) __asm__(#name) __attribute__((alias("unsupported")))
UNSUPPORTED(_open);
UNSUPPORTED(_close);
UNSUPPORTED(_lseek);
UNSUPPORTED(_fstat);
UNSUPPORTED(_isatty);
UNSUPPORTED(_unlink);
UNSUPPORTED(_times);
UNSUPPORTED(_gettimeofday);
