/* waits.c: lets each group of wgmmas run on until something needs its registers or its tiles.
 *
 * Groups finish in order, so the walk keeps a queue. In a loop over the ring a group may run into the next trip, and
 * its stage is then held until it is done. Any other body ends with nothing in flight.
 */
#include "thread/waits.h"

typedef struct Flight {
    const Multiply *multiply;
    bool is_from_last_trip;
} Flight;

typedef struct Walk {
    ThreadKernel *kernel;
    VECTOR(Flight) queue; /* oldest first */
    Body out;
    Expression *held, *release; /* while the last trip's stage is still to be freed */

    int waits;
} Walk;

static Statement *emit(Walk *walk, Statement statement)
{
    statement.next = NULL;
    return append_statement(walk->kernel->arena, &walk->out, statement);
}

static Statement call_statement(Arena *arena, HelperKind helper, Expression *argument, const char *comment)
{
    Expression *call = make_helper_call(arena, helper, NULL, &argument, argument != NULL);
    return (Statement){.kind = STATEMENT_EVALUATE, .value = call, .comment = comment};
}

static Statement *emit_if_held(Walk *walk)
{
    Arena *arena = walk->kernel->arena;
    return emit(
        walk, (Statement){.kind = STATEMENT_IF, .value = make_binary(arena, walk->held, ">=", make_integer(arena, 0))});
}

static bool is_in_flight(const Walk *walk, int first, Variable *variable)
{
    for (int i = first; i < walk->queue.count; i++)
        if (variable_now(walk->queue.items[i].multiply->sums) == variable_now(variable))
            return true;
    return false;
}

/* Waits for the oldest `count` groups. */
static void retire(Walk *walk, int count)
{
    if (!count)
        return;
    Arena *arena = walk->kernel->arena;
    const int left = walk->queue.count - count;
    const char *comment = left ? (left > 1 ? "the newest multiplies run on" : "the newest multiply runs on") : NULL;
    Expression *wait = make_helper_call(arena, HELPER_WGMMA_WAIT, string_format(arena, "<%d>", left), NULL, 0);
    emit(walk, (Statement){.kind = STATEMENT_EVALUATE, .value = wait, .comment = comment});
    for (int i = 0; i < count; i++) {
        const Multiply *multiply = walk->queue.items[i].multiply;
        if (!is_in_flight(walk, i + 1, multiply->sums))
            emit(walk, call_statement(arena, HELPER_PIN_REGISTERS, make_variable(arena, multiply->sums), NULL));
        if (multiply->fragments)
            emit(walk, call_statement(arena, HELPER_PIN_REGISTERS, make_variable(arena, multiply->fragments), NULL));
    }
    walk->queue.items += count;
    walk->queue.count -= count;
    walk->queue.capacity -= count;
    walk->waits++;
    for (int i = 0; i < walk->queue.count; i++)
        if (walk->queue.items[i].is_from_last_trip)
            return;
    if (walk->release)
        append_statement(arena, &emit_if_held(walk)->body,
                         (Statement){.kind = STATEMENT_EVALUATE, .value = walk->release});
    walk->release = NULL;
}

typedef bool StatementTest(const Statement *statement, const void *subject);

static bool any_within(const Statement *statement, StatementTest *test, const void *subject)
{
    for (int side = 0; side < 2; side++)
        FOR_EACH_STATEMENT (inner, side ? &statement->otherwise : &statement->body)
            if (any_within(inner, test, subject))
                return true;
    return test(statement, subject);
}

static bool mentions(const Statement *statement, const void *variable)
{
    return expression_mentions(statement->target, variable) || expression_mentions(statement->value, variable) ||
           expression_mentions(statement->start, variable) || expression_mentions(statement->step, variable);
}

static bool is_barrier(const Statement *statement, const void *unused)
{
    (void)unused;
    return statement->kind == STATEMENT_BARRIER;
}

static bool multiplies_or_leaves(const Statement *statement, const void *unused)
{
    (void)unused;
    return statement->multiply || statement->kind >= STATEMENT_BREAK;
}

static bool must_wait(const Statement *statement, const Multiply *multiply)
{
    const Multiply *next = statement->multiply;
    const bool continues = next && next->accumulates && variable_now(next->sums) == variable_now(multiply->sums);
    /* A wait between a multiply's fence and its wgmmas would leave them without one. */
    if (next && !continues && variable_now(next->sums) == variable_now(multiply->sums))
        return true;
    return (!continues && any_within(statement, mentions, variable_now(multiply->sums))) ||
           (multiply->fragments && any_within(statement, mentions, variable_now(multiply->fragments))) ||
           (multiply->reads_buffer && any_within(statement, is_barrier, NULL)) ||
           (!next && any_within(statement, multiplies_or_leaves, NULL));
}

static bool ends_multiply(const Statement *statement)
{
    return statement->multiply && (!statement->next || statement->next->multiply != statement->multiply);
}

/* Emits the statement after whatever wait it needs, and returns its copy. */
static Statement *pass_on(Walk *walk, const Statement *statement)
{
    int count = walk->queue.count;
    while (count && !must_wait(statement, walk->queue.items[count - 1].multiply))
        count--;
    /* ptxas cannot count groups across a loop's end, and would run them one by one if a wait fell between two. */
    while (count && count < walk->queue.count && walk->queue.items[count].is_from_last_trip)
        count++;
    retire(walk, count);
    if (ends_multiply(statement))
        PUSH(walk->kernel->arena, walk->queue, ((Flight){statement->multiply, false}));
    return emit(walk, *statement);
}

/* The plan for one loop over the ring. */
typedef struct Trip {
    const Statement *arrival;
    const Multiply *last;
    bool holds_stage, takes_turns;
    Walk trial; /* ends with what runs into the next trip */
} Trip;

static Trip plan_trip(ThreadKernel *kernel, const Statement *loop)
{
    Trip trip = {.trial = {.kernel = kernel}};
    FOR_EACH_STATEMENT (statement, &loop->body) {
        pass_on(&trip.trial, statement);
        trip.arrival = statement->release ? statement : trip.arrival;
        trip.last = statement->multiply ? statement->multiply : trip.last;
    }
    trip.holds_stage = trip.arrival && trip.trial.queue.count;
    if (!trip.holds_stage)
        return trip;
    const bool alternates = trip.trial.waits > 0 && !any_within(loop, is_barrier, NULL);
    /* If no descriptor needs the warpgroup's number, its variable is gone by now. */
    trip.takes_turns = alternates && kernel->may_take_turns && kernel->warpgroup->num_reads > 0;

    return trip;
}

/* Moves the variable's declaration out of the loop, if it is there. */
static void outlive_trip(Walk *walk, Statement *loop, Variable *variable)
{
    variable = variable_now(variable);
    FOR_EACH_STATEMENT (statement, &loop->body) {
        if (!variable || statement->kind != STATEMENT_DECLARE || statement->variable != variable)
            continue;
        Expression *zero = make_integer(walk->kernel->arena, 0);
        emit(walk, (Statement){.kind = STATEMENT_DECLARE, .variable = variable, .value = zero});
        variable->is_reassigned = true;
        statement->kind = statement->value ? STATEMENT_ASSIGN : STATEMENT_GROUP;
        statement->target = statement->value ? make_variable(walk->kernel->arena, variable) : NULL;
        statement->variable = NULL;
    }
}

static bool declares(const Body *body, const Variable *variable)
{
    FOR_EACH_STATEMENT (statement, body)
        if (statement->kind == STATEMENT_DECLARE && variable_now(statement->variable) == variable)
            return true;
    return false;
}

/* If an outer loop carries the sums too, nvcc copies them while they are in flight, and ptxas then runs the multiplies
 * one by one. */
static void pin_outer_sums(Walk *walk, const Statement *loop, const Multiply *multiply)
{
    Arena *arena = walk->kernel->arena;
    Variable *sums = variable_now(multiply->sums);
    if (!declares(&walk->out, sums) && !declares(&loop->body, sums))
        emit(walk, call_statement(arena, HELPER_PIN_REGISTERS, make_variable(arena, sums), NULL));
}

static bool has_fragments_in_flight(const Walk *walk)
{
    for (int i = 0; i < walk->queue.count; i++)
        if (walk->queue.items[i].multiply->fragments)
            return true;
    return false;
}

static void turn(Walk *walk, const Trip *trip, HelperKind helper)
{
    if (!trip->takes_turns)
        return;
    Arena *arena = walk->kernel->arena;
    Expression *warpgroup = make_variable(arena, walk->kernel->warpgroup);
    /* ptxas runs a kernel's multiplies one by one if a basic block ends while one of them is reading registers. */
    const char *suffix = helper == HELPER_TAKE_TURN && has_fragments_in_flight(walk) ? "<false>" : NULL;
    Expression *call = make_helper_call(arena, helper, suffix, &warpgroup, 1);
    emit(walk, (Statement){.kind = STATEMENT_EVALUATE, .value = call});
}

static void walk_body(ThreadKernel *kernel, Body *body);

static void walk_inside(ThreadKernel *kernel, Statement *statement)
{
    if (!statement->multiply) {
        walk_body(kernel, &statement->body);
        walk_body(kernel, &statement->otherwise);
    }
}

static void end_trip(Walk *walk, const Trip *trip)
{
    int count = walk->queue.count;
    while (count && !walk->queue.items[count - 1].is_from_last_trip)
        count--;
    retire(walk, count);
    emit(walk, (Statement){.kind = STATEMENT_ASSIGN, .target = walk->held, .value = trip->arrival->release->stage});
}

static void walk_trip(Walk *walk, const Statement *loop, const Trip *trip)
{
    const Multiply *starting = NULL;
    bool has_turn = true;
    FOR_EACH_STATEMENT (statement, &loop->body) {
        const Multiply *multiply = statement->multiply;

        if (multiply != starting && multiply == trip->last)
            turn(walk, trip, HELPER_TAKE_TURN);
        starting = multiply;
        if (statement == trip->arrival)
            end_trip(walk, trip);
        else
            walk_inside(walk->kernel, pass_on(walk, statement));
        if (!ends_multiply(statement) || !has_turn)
            continue;

        turn(walk, trip, HELPER_PASS_TURN);
        has_turn = false;
    }
}

static void walk_ring_loop(Walk *walk, Statement *loop, const Trip *trip)
{
    Arena *arena = walk->kernel->arena;
    Variable *held = variable_create(arena, C_INT, "held_stage", 0);
    held->is_reassigned = true;
    emit(walk,
         (Statement){.kind = STATEMENT_COMMENT,
                     .comment = "A trip's last multiplies run into the next trip, which then frees their stage."});
    emit(walk, (Statement){.kind = STATEMENT_DECLARE, .variable = held, .value = make_integer(arena, -1)});
    Walk inner = {.kernel = walk->kernel, .held = make_variable(arena, held)};
    for (int i = 0; i < trip->trial.queue.count; i++) {
        const Multiply *multiply = trip->trial.queue.items[i].multiply;

        outlive_trip(walk, loop, multiply->fragments);
        pin_outer_sums(walk, loop, multiply);
        PUSH(arena, inner.queue, ((Flight){multiply, true}));
    }
    flatten_groups(&loop->body);
    Expression *release = inner.release = arrival_call(arena, trip->arrival->release, inner.held);
    turn(walk, trip, HELPER_TAKE_TURN);
    walk_trip(&inner, loop, trip);
    emit(walk, *loop)->body = inner.out;

    inner.out = walk->out;
    inner.release = release;

    turn(&inner, trip, HELPER_PASS_TURN);
    retire(&inner, inner.queue.count);
    walk->out = inner.out;
}

static void walk_body(ThreadKernel *kernel, Body *body)
{
    Walk walk = {.kernel = kernel};
    FOR_EACH_STATEMENT (statement, body) {
        const Trip trip = statement->region ? plan_trip(kernel, statement) : (Trip){0};
        if (trip.holds_stage) {
            retire(&walk, walk.queue.count);
            walk_ring_loop(&walk, statement, &trip);
            kernel->takes_turns |= trip.takes_turns;
        } else {
            walk_inside(kernel, pass_on(&walk, statement));
        }
    }
    retire(&walk, walk.queue.count);
    *body = walk.out;
}

void place_waits(ThreadKernel *kernel)
{
    walk_body(kernel, &kernel->body);
    if (!kernel->takes_turns)
        return;
    Arena *arena = kernel->arena;
    Body *consumers = computing_body(kernel);
    Expression *warpgroup = make_variable(arena, kernel->warpgroup);
    Statement *programs = consumers->first;
    while (!programs->runs_programs)
        programs = programs->next;
    Statement *moved = insert_statement(arena, programs, call_statement(arena, HELPER_BEGIN_TURNS, warpgroup, NULL));
    consumers->last = consumers->last == programs ? moved : consumers->last;
    append_statement(arena, consumers, call_statement(arena, HELPER_END_TURNS, warpgroup, NULL));
}
