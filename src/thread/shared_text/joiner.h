/* joiner.h: the steps by which a new member is fitted into a shared text. */
#ifndef B2CU_THREAD_SHARED_TEXT_JOINER_H
#define B2CU_THREAD_SHARED_TEXT_JOINER_H

#include "thread/shared_text.h"

typedef struct Joiner {
    Arena *arena;
    SharedText *text;
    int member; /* the new one */
    bool has_failed;
} Joiner;

/* A statement that the new member would run, as the text stands. */
typedef struct Slot {
    Statement *statement;
    Body *body;     /* that holds it */
    int depth;      /* of the tests round it that the member's flags settle */
    unsigned reach; /* the earlier members that may run it */
} Slot;

typedef VECTOR(Slot) Slots;
typedef VECTOR(Statement *) StatementList;
typedef enum Verdict { VERDICT_FALSE, VERDICT_OPEN, VERDICT_TRUE } Verdict;

/* conditions.c */
Verdict member_verdict(const Joiner *joiner, int member, const Expression *test);
/* Those of `reach` that may go the new member's way, at a test that its flags settle. */
unsigned reach_beside(const Joiner *joiner, unsigned reach, const Expression *test);
/* True for the new member, and false for those in `reach`. */
Expression *member_test(const Joiner *joiner, unsigned reach);
/* The operand to which the new member's flags reduce the expression, or -1. */
int settled_operand(const Joiner *joiner, const Expression *expression);
/* An expression that is `old` for the earlier members and `own` for the new one; NULL if there is none. With
 * `may_convert`, the whole is a test or a pointer, so a choice may have arms of two types. */
Expression *fit_expression(const Joiner *joiner, unsigned reach, Expression *old, Expression *own, bool may_convert);

/* alignment.c. For each of `own`, the slot that is most like it, or -1. Those slots are in rising order. */
int *align_statements(const Joiner *joiner, const Slots *slots, const StatementList *own);

/* statements.c */
void fit_body(Joiner *joiner, Body *body, const Body *own, unsigned reach);

/* names.c. Renames what the member brought, where a name is taken. Fails unless each variable is then in its scope. */
void settle_names(Joiner *joiner, Body *body);

#endif
