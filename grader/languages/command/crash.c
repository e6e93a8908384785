/* Preloaded into a program that is run again because it crashed. It writes where that happens to the file ~/crash. */
#define _GNU_SOURCE
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#define MAX_FRAMES 40
#define FAULTING_FRAME 2 /* after this handler's, and the kernel's */

static char program[PATH_MAX], report[PATH_MAX];
static char stack[1 << 16]; /* The program may have used up its own. */
static size_t base;

static int note_base(struct dl_phdr_info *first, size_t size, void *data) {
    base = first->dlpi_addr;
    return 1;
}

/* An address in a library lies outside the program, and gets no line. */
static void on_crash(int number) {
    static char addresses[MAX_FRAMES][24];
    char *command[MAX_FRAMES + 7] = {"addr2line", "--functions", "--inlines", "--demangle", "--exe", program};
    void *frames[MAX_FRAMES];
    int count = backtrace(frames, MAX_FRAMES);
    for (int i = FAULTING_FRAME; i < count; i++) {
        size_t call = (size_t) frames[i] - (i > FAULTING_FRAME); /* The others are where each call returns to. */
        snprintf(addresses[i], sizeof addresses[i], "%zx", call - base);
        command[6 + i - FAULTING_FRAME] = addresses[i];
    }
    fflush(stdout); /* A driver may have printed what failed before it aborted. */
    dup2(open(report, O_WRONLY | O_CREAT | O_TRUNC, 0644), STDOUT_FILENO);
    if (count > FAULTING_FRAME) {
        execvp(command[0], command);
    }
    _exit(1);
}

__attribute__((constructor)) static void install(void) {
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    void *frame;
    backtrace(&frame, 1); /* It loads a library the first time, which a handler must not do. */
    dl_iterate_phdr(note_base, NULL);
    if (!realpath((const char *) getauxval(AT_EXECFN), program)) {
        return;
    }
    snprintf(report, sizeof report, "%s/crash", getenv("HOME"));
    sigaltstack(&(stack_t) {.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++) {
        sigaction(crashes[i], &(struct sigaction) {.sa_handler = on_crash, .sa_flags = SA_ONSTACK | SA_RESETHAND}, NULL);
    }
}
