/* Ordinary uses of the system. Each topic prints the same wherever it runs. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

static volatile sig_atomic_t heard;

static void hear(int number) { heard = number; }

static void handle(int number) {
    struct sigaction action = {.sa_handler = hear}; /* Without SA_RESTART, as a shell has it. */
    sigaction(number, &action, NULL);
}

static int wait_for(pid_t child) {
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {}
    return status;
}

static void files(void) {
    char line[32] = "";
    struct stat about;
    FILE *file = tmpfile();
    fputs("temporary\n", file);
    rewind(file);
    printf("%s", fgets(line, sizeof line, file));
    fclose(fopen("a.txt", "w"));
    printf("%d\n", chmod("a.txt", 0640));
    printf("%d\n", utime("a.txt", &(struct utimbuf){1000, 2000}));
    printf("%d\n", rename("a.txt", "b.txt"));
    stat("b.txt", &about);
    printf("%o %ld\n", about.st_mode & 0777, (long) about.st_mtime);
    printf("%d\n", remove("b.txt"));
}

static void pipes(void) {
    char line[32] = "";
    int ends[2];
    printf("%s", fgets(line, sizeof line, fopen("/dev/stdin", "r")));
    printf("%s", fgets(line, sizeof line, popen("echo a | cat | cat", "r")));
    pipe(ends);
    close(ends[0]);
    pid_t child = fork();
    if (!child) _exit(write(ends[1], "lost", 4));
    printf("%d\n", WTERMSIG(wait_for(child)));
}

static void signals(void) {
    handle(SIGUSR1);
    raise(SIGUSR1);
    printf("%d\n", heard);
    int numbers[] = {SIGTERM, SIGKILL, SIGSEGV};
    for (int index = 0; index < 3; index++) {
        pid_t child = fork();
        if (!child) _exit(sleep(20));
        kill(child, numbers[index]);
        printf("%d\n", WTERMSIG(wait_for(child)));
    }
}

static void timers(void) {
    int started = 0;
    handle(SIGALRM);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    printf("%d\n", nanosleep(&(struct timespec){20, 0}, NULL) < 0 && errno == EINTR);
    for (int count = 0; count < 100; count++) {
        pid_t child = fork();
        if (!child) _exit(0);
        started += child > 0 && wait_for(child) == 0;
    }
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    printf("%d\n", started);
}

static void subprocesses(void) {
    printf("%d\n", WEXITSTATUS(system("exit 7")));
    fflush(stdout);
    pid_t child = vfork();
    if (!child) _exit(execlp("echo", "echo", "from a child", NULL));
    printf("%d\n", wait_for(child));
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *count_up(void *total) {
    pthread_mutex_lock(&lock);
    ++*(int *) total;
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void threads(void) {
    int total = 0;
    pthread_t workers[16];
    for (int round = 0; round < 6; round++) {
        for (int index = 0; index < 16; index++) pthread_create(&workers[index], NULL, count_up, &total);
        for (int index = 0; index < 16; index++) pthread_join(workers[index], NULL);
    }
    printf("%d\n", total);
}

static void resources(void) {
    struct rlimit stack;
    getrlimit(RLIMIT_STACK, &stack);
    stack.rlim_cur = 1 << 29;
    printf("%d\n", setrlimit(RLIMIT_STACK, &stack));
    printf("%d\n", ((char *) memset(malloc(50 << 20), 1, 50 << 20))[12345]);
    int *shared = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();
    if (!child) _exit(*shared = 42);
    wait_for(child);
    printf("%d %d\n", *shared, clock() > 0);
}

int main(int count, char **words) {
    const char *names[] = {"files", "pipes", "signals", "timers", "subprocesses", "threads", "resources"};
    void (*topics[])(void) = {files, pipes, signals, timers, subprocesses, threads, resources};
    for (int index = 0; index < 7; index++) {
        if (!strcmp(words[1], names[index])) topics[index]();
    }
    return 0;
}
