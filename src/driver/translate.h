/* translate.h: the translator as a library that takes text and returns text. */
#ifndef B2CU_DRIVER_TRANSLATE_H
#define B2CU_DRIVER_TRANSLATE_H

#include "front/front.h"

typedef struct Request {
    FrontRequest front;
    StringList architectures; /* "sm_90a" and the like; empty for portable code */
    const char *dump_after;   /* a name from pass_name, or NULL */
    bool plain, list;
} Request;

typedef struct Translation {
    bool succeeded;
    const char *output; /* the CUDA, or what --list or --dump-after asked for */
    const char *header;
    const char *diagnostics;
    StringList files_read; /* by imports */
} Translation;

Translation translate(Arena *arena, const Request *request);

/* The passes in order, starting with "front"; NULL past the last. */
const char *pass_name(int index);

#endif
