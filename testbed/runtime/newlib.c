// Lets a bare-metal newlib program run under qemu-arm: a start routine, and newlib's system calls on top of Linux's.
#include <errno.h>
#include <stddef.h>
#include <stdlib.h>

enum { LINUX_EXIT = 1, LINUX_READ = 3, LINUX_WRITE = 4, LINUX_BRK = 45 };

int main(int argument_count, char **arguments);
void __libc_init_array(void);
void __libc_fini_array(void);

static int linux_call(int number, int first, const void *second, int third) {
    register int r0 __asm__("r0") = first;
    register const void *r1 __asm__("r1") = second;
    register int r2 __asm__("r2") = third;
    register int r7 __asm__("r7") = number;
    __asm__ volatile("svc 0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r7) : "memory");
    return r0;
}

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
    for (;;) linux_call(LINUX_EXIT, status, NULL, 0);
}

// Only `raise` calls this. The status is the one that a shell shows for the signal.
int _kill(int process, int signal) {
    _exit(128 + signal);
}

int _getpid(void) {
    return 1;
}

int _read(int file, void *bytes, int size) {
    return linux_call(LINUX_READ, file, bytes, size);
}

int _write(int file, const void *bytes, int size) {
    return linux_call(LINUX_WRITE, file, bytes, size);
}

void *_sbrk(ptrdiff_t growth) {
    int end = linux_call(LINUX_BRK, 0, NULL, 0);
    if (linux_call(LINUX_BRK, end + growth, NULL, 0) == end + growth) return (void *)end;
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
