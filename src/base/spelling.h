/* spelling.h: finds what a misspelt name was meant to be. */
#ifndef B2CU_BASE_SPELLING_H
#define B2CU_BASE_SPELLING_H

/* Start one as `Spelling spelling = {.written = name}`. */
typedef struct Spelling {
    const char *written;
    const char *nearest; /* NULL if no candidate was near enough */
    int distance;
} Spelling;

/* Case does not count, and longer names may differ more. In a tie the longer wins: letters are most often dropped. */
void consider_spelling(Spelling *spelling, const char *candidate);

#endif
