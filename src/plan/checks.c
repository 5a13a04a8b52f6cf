/* checks.c: a kernel without dots is fast enough in its general variant, so it assumes all or nothing. A kernel with
 * dots is not. There each access relies only on what it needs, so that one odd stride slows one access.
 */
#include "plan/checks.h"

#include "ir/view.h"

typedef struct CheckFinder {
    Form *form;
    Arena *arena;
    int num_parameters;
    OpList accesses;
    Assumption **needs; /* by position in `accesses` */
} CheckFinder;

static Assumption *copy_assumptions(const CheckFinder *checker, const Assumption *assumptions)
{
    return arena_copy(checker->arena, assumptions, sizeof *assumptions * (size_t)checker->num_parameters);
}

static void assume_too(const CheckFinder *checker, Assumption *assumptions, const Assumption *more)
{
    for (int i = 0; i < checker->num_parameters; i++) {
        assumptions[i].alignment = maximum(assumptions[i].alignment, more[i].alignment);
        assumptions[i].is_one |= more[i].is_one;
    }
}

static bool is_slower(const CheckFinder *checker, const Facts *facts, const Op *access)
{
    return access_quality(facts, access, true) < access_quality(checker->form->layouts->facts, access, true);
}

/* An access needs an assumption if it is slower without. */
static void find_needs(const CheckFinder *checker, const Assumption *promised)
{
    const Form *form = checker->form;
    for (int i = 0; i < checker->accesses.count; i++)
        checker->needs[i] = copy_assumptions(checker, promised);
    Assumption *trial = copy_assumptions(checker, form->hoped);
    Facts *facts = NEW_ARRAY(checker->arena, Facts, form->survey->kernel->num_values);
    for (int parameter = 0; parameter < checker->num_parameters; parameter++) {
        if (same_assumptions(&form->hoped[parameter], &promised[parameter], 1))
            continue;
        trial[parameter] = promised[parameter];
        find_facts(form->survey, trial, facts);
        trial[parameter] = form->hoped[parameter];
        for (int i = 0; i < checker->accesses.count; i++)
            if (is_slower(checker, facts, checker->accesses.items[i]))
                checker->needs[i][parameter] = form->hoped[parameter];
    }
}

/* A test made while the kernel runs costs nothing beside an access that is made once, after the dots. Nor is a small
 * load worth losing the tiles' variant for. */
static bool is_hot(const Survey *survey, const Op *access)
{
    if (!may_gain_vectors(survey, access))
        return false;
    if (access->kind == OP_FETCH || (access->kind == OP_LOAD && surveyed(survey, result(access))->feeds_dot))
        return true;
    for (const Op *outer = access->parent->parent; outer; outer = outer->parent->parent)
        if (outer->kind != OP_IF)
            return true;
    return false;
}

static Check *add_check(Form *form, Check check)
{
    Arena *arena = form->survey->kernel->arena;
    check.index = form->checks.count;
    Check *added = arena_copy(arena, &check, sizeof check);
    PUSH(arena, form->checks, added);
    return added;
}

static const Check *find_check(const CheckFinder *checker, const Op *access, const Assumption *needs)
{
    Form *form = checker->form;
    for (int i = 0; i < form->checks.count; i++)
        if (form->checks.items[i]->access &&
            same_assumptions(form->checks.items[i]->assumptions, needs, checker->num_parameters))
            return form->checks.items[i];
    Assumption *both = copy_assumptions(checker, needs);
    if (form->tuned)
        assume_too(checker, both, form->tuned);
    const bool is_tuned = form->tuned && same_assumptions(both, form->tuned, checker->num_parameters);
    return add_check(form, (Check){access, needs, facts_under(form->survey, needs), is_tuned, 0});
}

static void check_each_access(const CheckFinder *checker)
{
    Form *form = checker->form;
    for (int i = 0; i < checker->accesses.count; i++) {
        const Op *access = checker->accesses.items[i];
        assume_too(checker, checker->needs[i], form->required);
        if (!is_slower(checker, form->facts, access))
            continue;
        const Check *check = find_check(checker, access, checker->needs[i]);
        /* Either of two assumptions may do, and then neither was found to be needed. */
        if (is_slower(checker, check->facts, access))
            check = find_check(checker, access, form->hoped);
        *form->accesses[access->id] = (AccessForm){.check = check, .facts = check->facts};
    }
}

/* What the accesses in and before the dots' loops need. */
static const Assumption *find_hot_needs(CheckFinder *checker, const Assumption *promised)
{
    const Survey *survey = checker->form->survey;
    for (int i = 0; i < survey->ops.count; i++) {
        Op *op = survey->ops.items[i];
        if (checker->form->techniques.is_brief ? is_hot(survey, op)
                                               : may_gain_vectors(survey, op) || is_spread_load(survey, op))
            PUSH(checker->arena, checker->accesses, op);
    }
    checker->needs = NEW_ARRAY(checker->arena, Assumption *, checker->accesses.count);
    find_needs(checker, promised);
    Assumption *hot = copy_assumptions(checker, promised);
    for (int i = 0; i < checker->accesses.count; i++)
        if (is_hot(survey, checker->accesses.items[i]))
            assume_too(checker, hot, checker->needs[i]);
    return hot;
}

void plan_checks(Form *form, const Assumption *promised, bool serves_any_arguments)
{
    const Survey *survey = form->survey;
    const Kernel *kernel = survey->kernel;
    CheckFinder checker = {.form = form, .arena = kernel->arena, .num_parameters = kernel->body->arguments.count};
    const bool is_by_access = has_op(survey, OP_DOT) && form->techniques.is_tuned;
    const Assumption *wanted = is_by_access ? find_hot_needs(&checker, promised) : form->hoped;
    wanted = is_by_access && form->techniques.is_brief ? promised : wanted;
    form->required = serves_any_arguments ? promised : wanted;
    form->tuned = same_assumptions(form->required, wanted, checker.num_parameters) ? NULL : wanted;
    const bool has_all = same_assumptions(form->required, form->hoped, checker.num_parameters);
    form->facts = has_all ? form->layouts->facts : facts_under(survey, form->required);
    form->addresses = affine_table(kernel, form->required, false);

    AccessForm usual = {.facts = form->facts};
    if (form->tuned && !is_by_access) {
        usual.check = add_check(form, (Check){NULL, form->tuned, form->layouts->facts, true, 0});
        usual.facts = usual.check->facts;
    }
    for (int i = 0; i < survey->ops.count; i++)
        if (op_has(survey->ops.items[i], READS_MEMORY | WRITES_MEMORY))
            form->accesses[survey->ops.items[i]->id] = arena_copy(kernel->arena, &usual, sizeof usual);
    check_each_access(&checker);
}
