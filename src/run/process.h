/* process.h: child processes. Compilers, the GPU's driver and kernels all run in one, so none can take b2cu down. */
#ifndef B2CU_RUN_PROCESS_H
#define B2CU_RUN_PROCESS_H

#include <stdio.h>
#include <sys/types.h>

#include "base/text.h"

/* Runs `words`, whose first is an absolute path, in `folder` and with both its streams in the file `log` there.
 * Returns -1, with errno set, if there is no process. */
pid_t start_program(Arena *arena, const StringList *words, const char *folder, const char *log);

/* A copy of this process, with a pipe from it. */
typedef struct Child {
    pid_t id;
    FILE *channel;
} Child;

/* The child calls `work` and ends. Returns false, with errno set, if there is no process. */
bool start_child(Child *child, void (*work)(FILE *channel, void *data), void *data);
/* Ends the child, from inside it. */
_Noreturn void leave_child(FILE *channel);
/* Closes the pipe, and returns the status that waitpid gives. */
int finish_child(Child *child);

/* Sends standard output nowhere from now on. */
void silence_output(void);

/* "ended with status 1", or "was killed by signal 9 (Killed)" */
const char *status_text(Arena *arena, int status);

#endif
