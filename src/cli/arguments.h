/* arguments.h: the command line, read into a request for the translator. */
#ifndef B2CU_CLI_ARGUMENTS_H
#define B2CU_CLI_ARGUMENTS_H

#include "driver/translate.h"

typedef enum Action { ACTION_TRANSLATE, ACTION_HELP, ACTION_VERSION, ACTION_CPU_FLAGS } Action;

typedef struct Arguments {
    Action action;
    Request request;                       /* all but its source */
    const char *input;                     /* "-" is standard input */
    const char *output, *header, *depfile; /* NULL if not given */
} Arguments;

/* Returns NULL, or what is wrong with the words. */
const char *read_arguments(Arena *arena, Arguments *arguments, const char *const *words, int count);

const char *help_text(Arena *arena);

#endif
