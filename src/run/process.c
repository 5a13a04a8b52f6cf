#include "run/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { STATUS_CANNOT_RUN = 127 };

static pid_t fork_child(void)
{
    /* Whoever started b2cu may have left this ignored, and then no status could be had. */
    signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    const pid_t id = fork();
#ifdef __linux__
    /* A kernel that never ends must not outlive b2cu. */
    if (id == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    return id;
}

static bool redirect(int descriptor, const char *path, int flags)
{
    const int opened = open(path, flags, 0600);
    return opened == descriptor || (opened >= 0 && dup2(opened, descriptor) >= 0 && close(opened) == 0);
}

pid_t start_program(Arena *arena, const StringList *words, const char *folder, const char *log)
{
    char **vector = NEW_ARRAY(arena, char *, words->count + 1);
    memcpy(vector, words->items, sizeof *vector * (size_t)words->count);
    const pid_t id = fork_child();
    if (id != 0)
        return id;
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    if (chdir(folder) == 0 && redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
        redirect(STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC) && dup2(STDOUT_FILENO, STDERR_FILENO) >= 0)
        execv(vector[0], vector);
    fprintf(stderr, "cannot run '%s': %s\n", vector[0], strerror(errno));
    _exit(STATUS_CANNOT_RUN);
}

/* Takes over the descriptor. If b2cu was started with a standard stream closed, the pipe must not take its place. */
static FILE *open_channel(int descriptor, const char *mode)
{
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved < 0 ? NULL : fdopen(moved, mode);
}

bool start_child(Child *child, void (*work)(FILE *channel, void *data), void *data)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    FILE *from_child = open_channel(ends[0], "rb"), *to_parent = open_channel(ends[1], "wb");
    *child = (Child){from_child && to_parent ? fork_child() : -1, from_child};
    const int error = errno;
    if (child->id == 0) {
        fclose(from_child);
        /* A kernel that crashes leaves no core file. */
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        work(to_parent, data);
        leave_child(to_parent);
    }
    if (to_parent)
        fclose(to_parent);
    if (from_child && child->id < 0)
        fclose(from_child);
    errno = error;
    return child->id > 0;
}

void leave_child(FILE *channel)
{
    fflush(stdout);
    _exit(fflush(channel) != 0);
}

int finish_child(Child *child)
{
    fclose(child->channel);
    int status = 0;
    while (waitpid(child->id, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

void silence_output(void)
{
    fflush(stdout);
    redirect(STDOUT_FILENO, "/dev/null", O_WRONLY);
}

const char *status_text(Arena *arena, int status)
{
    if (WIFSIGNALED(status))
        return string_format(arena, "was killed by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    return string_format(arena, "ended with status %d", WEXITSTATUS(status));
}
