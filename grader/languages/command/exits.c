/* Preloaded into a run that may have a test driver. It logs which code ends each process; exits.py reads the log.
 *
 * A line has a process's id, an event, a number, and a stack: pairs of a file and an address in it, the innermost first.
 * Nothing here allocates memory, as a driver or Valgrind may be counting the blocks.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#define MAX_FRAMES 40
#define MAX_ARGUMENTS 256
#define NEXT(name) ((__typeof__(&name)) dlsym(RTLD_NEXT, #name))

typedef int main_function(int, char **, char **);
struct line { char text[2048]; size_t length; int frames; };

static char work[PATH_MAX], log_path[PATH_MAX], program_path[PATH_MAX];
static const char *program; /* from the working folder, if it lies there; null for an installed program or a script */
static main_function *real_main;
static __typeof__(&wait4) real_wait4; /* found early, as `dlsym` is not safe in a signal's handler */
static pid_t forking_process;

static const char *in_work(const char *path, char *resolved) {
    size_t length = strlen(work);
    return realpath(path, resolved) && !strncmp(resolved, work, length) ? resolved + length : NULL;
}

static void add_address(struct line *line, size_t address) {
    char resolved[PATH_MAX];
    struct link_map *file;
    Dl_info unused;
    if (!dladdr1((void *) address, &unused, (void **) &file, RTLD_DL_LINKMAP)) {
        return;
    }
    const char *name = file->l_name[0] ? in_work(file->l_name, resolved) : program;
    size_t room = sizeof line->text - line->length;
    size_t length = name ? snprintf(line->text + line->length, room, "\t%s\t%zx", name, address - file->l_addr) : 0;
    line->length += length < room ? length : 0;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *data) {
    struct line *line = data;
    add_address(line, _Unwind_GetIP(frame) - 1); /* The call stands just before the address that it returns to. */
    return ++line->frames < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static struct line new_line(const char *event, int number) {
    struct line line = {.frames = 0};
    line.length = sprintf(line.text, "%d\t%s\t%d", getpid(), event, number);
    return line;
}

static void append(struct line line, int is_ending) {
    int saved_errno = errno;
    line.text[line.length++] = '\n';
    int log = open(log_path, O_WRONLY | O_CREAT | O_APPEND, 0644);
    if (log < 0 && errno == EMFILE && is_ending) { /* It has used up its descriptors. */
        close(STDIN_FILENO);
        log = open(log_path, O_WRONLY | O_CREAT | O_APPEND, 0644);
    }
    write(log, line.text, line.length);
    close(log);
    errno = saved_errno;
}

/* Log an event of a built program, with the caller's stack. */
static void note(const char *event, int number) {
    if (program) {
        int saved_errno = errno;
        struct line line = new_line(event, number);
        _Unwind_Backtrace(add_frame, &line);
        append(line, strcmp(event, "fork"));
        errno = saved_errno;
    }
}

static void before_fork(void) { forking_process = getpid(); }

static void in_child(void) { note("fork", forking_process); }

/* It also sees `err` and `error`, which call `exit` from inside the C library. */
static void at_exit(int status, void *unused) { note("exit", status & 0xff); }

static int run_main(int count, char **arguments, char **environment) {
    int status = real_main(count, arguments, environment);
    append(new_line("return", status & 0xff), 1);
    return status;
}

/* Say whether a file is newer than this library, which is staged before the first run. No installed program is. */
static int is_new(const char *path) {
    Dl_info library;
    struct stat file, own;
    return dladdr(work, &library) && !stat(library.dli_fname, &own) && !stat(path, &file) && file.st_ctime >= own.st_ctime;
}

/* Name the running program, unless it is installed. A script's interpreter has the script's path. */
static const char *built_program(void) {
    char start[SELFMAG];
    const char *name = in_work((const char *) getauxval(AT_EXECFN), program_path);
    int in_scratch = !strncmp(program_path, work, strlen(work) - strlen("work/"));
    if (!in_scratch && !is_new(program_path)) {
        return NULL;
    }
    int file = open(program_path, O_RDONLY);
    int is_script = read(file, start, SELFMAG) == SELFMAG && memcmp(start, ELFMAG, SELFMAG);
    close(file);
    return is_script ? NULL : name ?: program_path;
}

/* It runs before the program's own constructors. */
int __libc_start_main(main_function *main, int count, char **arguments, void *init, void *fini, void *end, void *stack) {
    int saved_errno = errno, is_first = getsid(0) == getpid(); /* The case's first process leads its session. */
    const char *home = getenv("GRADER_SCRATCH") ?: getenv("HOME"); /* A suite may give it any HOME. */
    if (home && realpath(home, work) && strlen(work) + sizeof "/exits" < sizeof work) {
        strcat(strcpy(log_path, work), "/exits");
        strcat(work, "/work/");
        program = built_program();
        if (is_first) { /* A log that does not begin so has been removed or emptied. */
            append(new_line("begin", 0), 0);
        }
        append(new_line("watched", 0), 0);
    }
    real_main = main;
    real_wait4 = NEXT(wait4);
    if (program) {
        struct line line = new_line("start", is_first);
        add_address(&line, (size_t) main);
        add_address(&line, getauxval(AT_ENTRY));
        append(line, 0);
        struct stat file;
        if (!stat(program_path, &file)) { /* A script may build another program under this name. */
            append(new_line("version", file.st_mtim.tv_nsec), 0);
        }
        on_exit(at_exit, NULL);
        pthread_atfork(before_fork, NULL, in_child);
    }
    errno = saved_errno;
    return NEXT(__libc_start_main)(program ? run_main : main, count, arguments, init, fini, end, stack);
}

void _exit(int status) {
    note("exit", status & 0xff);
    for (;;) {
        syscall(SYS_exit_group, status);
    }
}

void _Exit(int status) { _exit(status); }

void quick_exit(int status) {
    note("exit", status & 0xff);
    NEXT(quick_exit)(status);
    __builtin_unreachable();
}

/* When the thread of `main` ends, the process's status is 0. */
void pthread_exit(void *result) {
    if (syscall(SYS_gettid) == getpid()) {
        note("exit", 0);
    }
    NEXT(pthread_exit)(result);
    __builtin_unreachable();
}

#define WATCH_EXEC(name, parameters, ...) \
    int name parameters { \
        note("exec", 0); \
        append(new_line("unwatched", 0), 0); /* until the new program loads this library, or the call fails */ \
        int result = NEXT(name)(__VA_ARGS__); \
        append(new_line("watched", 0), 0); \
        return result; \
    }
WATCH_EXEC(execv, (const char *path, char *const words[]), path, words)
WATCH_EXEC(execvp, (const char *path, char *const words[]), path, words)
WATCH_EXEC(execve, (const char *path, char *const words[], char *const environment[]), path, words, environment)
WATCH_EXEC(execvpe, (const char *path, char *const words[], char *const environment[]), path, words, environment)
WATCH_EXEC(fexecve, (int file, char *const words[], char *const environment[]), file, words, environment)

#define WATCH_EXEC_OF_LIST(name, call) \
    int name(const char *path, const char *first, ...) { \
        char *words[MAX_ARGUMENTS] = {(char *) first}; \
        va_list rest; \
        va_start(rest, first); \
        for (int i = 1; i < MAX_ARGUMENTS - 1 && words[i - 1]; i++) { \
            words[i] = va_arg(rest, char *); \
        } \
        int result = call; \
        va_end(rest); \
        return result; \
    }
WATCH_EXEC_OF_LIST(execl, execv(path, words))
WATCH_EXEC_OF_LIST(execlp, execvp(path, words))
WATCH_EXEC_OF_LIST(execle, execve(path, words, va_arg(rest, char **)))

#define WATCH_SPAWN(name) \
    int name(pid_t *result, const char *path, const posix_spawn_file_actions_t *actions, \
             const posix_spawnattr_t *attributes, char *const words[], char *const environment[]) { \
        pid_t own, *child = result ?: &own; \
        int error = NEXT(name)(child, path, actions, attributes, words, environment); \
        if (!error) { \
            append(new_line("spawn", *child), 0); \
        } \
        return error; \
    }
WATCH_SPAWN(posix_spawn)
WATCH_SPAWN(posix_spawnp)

/* Only its parent can tell whether a child which logged no end had status 0, or was killed. */
pid_t wait4(pid_t which, int *result, int options, struct rusage *usage) {
    int own, *status = result ?: &own;
    pid_t child = (real_wait4 ?: NEXT(wait4))(which, status, options, usage);
    if (child > 0 && (WIFEXITED(*status) || WIFSIGNALED(*status))) {
        append(new_line(*status ? "failure" : "success", child), 0);
    }
    return child;
}

pid_t wait3(int *status, int options, struct rusage *usage) { return wait4(-1, status, options, usage); }

pid_t waitpid(pid_t which, int *status, int options) { return wait4(which, status, options, NULL); }

pid_t wait(int *status) { return wait4(-1, status, 0, NULL); }

/* AddressSanitizer refuses to start behind a preloaded library. It cannot always read ASAN_OPTIONS in the sandbox. */
const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }
