/* shared_text.h: one template for functions whose code is mostly the same, such as a matmul's for each order of its
 * operands. Where they differ, the text tests a flag, which is a template parameter:
 *
 *   first function       row = t / 8;    copy(a, row);    sync();
 *   one that joins it    row = t / 16;   gather(a, row);  sync();
 *   their text           row = FLAG ? t / 16 : t / 8;   if (FLAG) gather(a, row); else copy(a, row);   sync();
 *
 * With its flags filled in, the text runs exactly the statements of that member, beside some declarations that nothing
 * reads. Each member keeps its own code too, which is what is explained and measured.
 */
#ifndef B2CU_THREAD_SHARED_TEXT_H
#define B2CU_THREAD_SHARED_TEXT_H

#include "base/map.h"
#include "thread/statement.h"

enum { MAX_MEMBERS = 4 };

typedef struct Member {
    ThreadKernel *code;
    unsigned flags; /* those that are true for it. ALIGNED is too, for all but the first */
} Member;

typedef struct SharedText {
    Body body;
    VECTOR(Variable *) flags;
    Member members[MAX_MEMBERS];
    int num_members;
    Map names; /* all that are taken, in any scope */
} SharedText;

/* The code has its names and a parameter ALIGNED. `reserved` holds the names at file scope. */
SharedText *start_shared_text(ThreadKernel *first, const Map *reserved);
/* Returns a name like `wanted` that nothing in the text has. */
const char *take_text_name(SharedText *text, const char *wanted);
/* Returns false, and changes nothing, if the member is too unlike the others. No earlier member has all its flags. */
bool join_shared_text(SharedText *text, Member member);
/* Whether the statement of a text, or one within it, stands for one of that member. */
bool serves_member(const Statement *statement, int member);

#endif
