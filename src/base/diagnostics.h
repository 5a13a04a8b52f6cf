/* diagnostics.h: errors, warnings and notes, collected as text. */
#ifndef B2CU_BASE_DIAGNOSTICS_H
#define B2CU_BASE_DIAGNOSTICS_H

#include <setjmp.h>

#include "base/source.h"
#include "base/text.h"

typedef struct Diagnostics {
    Text text;
    int num_errors;
    jmp_buf *escape; /* where diag_abort lands; the arena owns all memory, so nothing leaks */
} Diagnostics;

/* Each writes `file:line:column: error: message`, the line and a caret; or `b2cu: error: message` for no span. */
void diag_error(Diagnostics *diagnostics, Span span, const char *format, ...) PRINTF_LIKE(3);
void diag_warning(Diagnostics *diagnostics, Span span, const char *format, ...) PRINTF_LIKE(3);
void diag_note_at(Diagnostics *diagnostics, Span span, const char *format, ...) PRINTF_LIKE(3);
/* The way out, after an error or a warning. */
void diag_note(Diagnostics *diagnostics, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void diag_abort(Diagnostics *diagnostics);

#endif
