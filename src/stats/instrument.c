/* instrument.c: makes each function of a translation count what it does, and prints the file again.
 *
 * In:  a finished translation.
 * Out: its thread code has probes in its expressions, and statements that count barriers, multiplies, trips and the
 *      branches that are taken. Nothing else has changed, so the launcher picks the function that it would have.
 */
#include "base/embedded.h"
#include "host/function.h"
#include "stats/probes.h"
#include "thread/assumptions.h"

typedef struct Instrumenter {
    Prober prober;
    const Body *producer; /* NULL without roles */
    int leader;           /* the thread that counts its role's barriers */
    int num_loops;
    Span last_loop, last_dot;
} Instrumenter;

static void add_call(const Instrumenter *instrumenter, Body *body, Expression *call)
{
    append_statement(instrumenter->prober.arena, body, (Statement){.kind = STATEMENT_EVALUATE, .value = call});
}

static void add_count(Instrumenter *instrumenter, Body *body, int kind, Expression *count)
{
    add_call(instrumenter, body, make_tally_call(&instrumenter->prober, tally_of(&instrumenter->prober, kind), count));
}

static Expression *declare(Arena *arena, Body *body, const char *name, Expression *value, bool is_reassigned)
{
    Variable *variable = variable_create(arena, c_other(C_BASE_AUTO), name, 0);
    variable->name = name;
    variable->is_reassigned = is_reassigned;
    append_statement(arena, body, (Statement){.kind = STATEMENT_DECLARE, .variable = variable, .value = value});
    return make_variable(arena, variable);
}

static void count_barrier(Instrumenter *instrumenter, Body *body, Expression *condition)
{
    Arena *arena = instrumenter->prober.arena;
    Expression *is_leader =
        make_binary(arena, make_literal(arena, "threadIdx.x"), "==", make_integer(arena, instrumenter->leader));
    add_count(instrumenter, body, COUNT_BARRIERS, make_and(arena, is_leader, condition));
}

static void count_multiply(Instrumenter *instrumenter, Body *body, const Expression *call)
{
    Arena *arena = instrumenter->prober.arena;
    const MatrixUnit *unit = &matrix_units[call->helper == HELPER_WGMMA ? MATRIX_WGMMA : MATRIX_MMA];
    const ScalarInfo *factor = &scalar_info[call->type.base];
    const int m = 1 << unit->m_bits, k_bytes = 1 << unit->k_byte_bits, threads = 1 << unit->thread_bits;
    const int n = call->integer ? (int)call->integer : 1 << unit->least_n_bits;
    add_count(instrumenter, body, COUNT_OPERATIONS + (int)tensor_pipe(factor->bytes, factor->is_float),
              make_integer(arena, 2 * m * n * (k_bytes / factor->bytes) / threads));
    if (!unit->reads_shared_memory)
        return;
    /* Its left operand is a descriptor, which is a number, or else the address of registers. */
    const Expression *left = call->operands[1];
    const bool has_fragments = left->kind == EXPRESSION_UNARY || (left->variable && left->variable->length);
    const int wavefronts = ((has_fragments ? 0 : m) + n) * k_bytes >> BANK_ROW_BITS;
    Expression *is_first = make_literal(arena, string_format(arena, "(threadIdx.x %% %d == 0)", threads));
    add_count(instrumenter, body, COUNT_WAVEFRONTS, make_scaled(arena, is_first, wavefronts));
}

static bool is_same_place(Span one, Span other)
{
    return one.source == other.source && one.begin == other.begin;
}

static void count_call(Instrumenter *instrumenter, Body *body, const Expression *call)
{
    if (has_effect(call, WAITS_FOR_BLOCK | WAITS_FOR_ROLE | WAITS_FOR_TURN))
        count_barrier(instrumenter, body, NULL);
    if (call->helper != HELPER_MMA && call->helper != HELPER_WGMMA)
        return;
    /* A pipelined loop may hold back its dot's last slice, which then follows the loop without a quotation. */
    const Span origin = instrumenter->prober.origin;
    if (!is_same_place(origin, instrumenter->last_loop) || !instrumenter->last_dot.source)
        instrumenter->last_dot = origin;
    instrumenter->prober.origin = instrumenter->last_dot;
    count_multiply(instrumenter, body, call);
    instrumenter->prober.origin = origin;
}

static void instrument_body(Instrumenter *instrumenter, const Body *body, Body *copy);

/* The body of a branch or a loop. A quotation in it speaks only to its end. */
static Body instrument_nested(Instrumenter *instrumenter, const Statement *owner, const Body *body)
{
    Prober *prober = &instrumenter->prober;
    const Span origin = prober->origin;
    Body copy = {0};
    if (owner->kind == STATEMENT_LOOP)
        add_call(instrumenter, &copy, make_unary(prober->arena, "++", prober->trip));
    if (!owner->is_unrolled && !body_is_idle(body)) {
        const int tally = prober->map->entries[body->first->position] = prober->map->count++;
        add_call(instrumenter, &copy, make_tally_call(prober, tally, make_integer(prober->arena, 1)));
    }
    const int leader = instrumenter->leader;
    if (body == instrumenter->producer)
        instrumenter->leader = prober->map->function->code->num_threads - WARPGROUP_THREADS;
    instrument_body(instrumenter, body, &copy);
    instrumenter->leader = leader;
    prober->origin = origin;
    return copy;
}

static void instrument_statement(Instrumenter *instrumenter, const Statement *statement, Body *body)
{
    Prober *prober = &instrumenter->prober;
    Arena *arena = prober->arena;
    Expression *const outer_trip = prober->trip;
    Statement copy = *statement;
    copy.next = NULL;
    copy.start = probe_value(prober, statement->start);
    if (statement->kind == STATEMENT_BARRIER) {
        count_barrier(instrumenter, body, statement->value);
    } else if (statement->kind == STATEMENT_EVALUATE) {
        count_call(instrumenter, body, statement->value);
    } else if (statement->kind == STATEMENT_LOOP) {
        const int number = ++instrumenter->num_loops;
        Expression *first = MAKE_CALL(arena, "::b2cu_counting::enter", outer_trip, make_integer(arena, number));
        prober->trip = declare(arena, body, string_format(arena, "b2cu_trip_%d", number), first, true);
    }
    copy.target = probe_target(prober, statement->target);
    copy.value = probe_value(prober, statement->value);
    copy.step = probe_value(prober, statement->step);
    if (statement->kind == STATEMENT_GROUP) {
        copy.body = (Body){0};
        instrument_body(instrumenter, &statement->body, &copy.body);
    } else if (statement->kind == STATEMENT_IF || statement->kind == STATEMENT_LOOP) {
        copy.body = instrument_nested(instrumenter, statement, &statement->body);
        if (statement->kind == STATEMENT_IF)
            copy.otherwise = instrument_nested(instrumenter, statement, &statement->otherwise);
    }
    if (statement->region)
        instrumenter->last_loop = prober->origin;
    prober->trip = outer_trip;
    append_statement(arena, body, copy);
}

static void instrument_body(Instrumenter *instrumenter, const Body *body, Body *copy)
{
    FOR_EACH_STATEMENT (statement, body) {
        if (statement->source.source)
            instrumenter->prober.origin = statement->source;
        instrument_statement(instrumenter, statement, copy);
    }
}

/* Lets the page tell which way each access went. The tests come before the function changes any parameter. */
static void count_checks(Instrumenter *instrumenter, Body *body)
{
    Prober *prober = &instrumenter->prober;
    const Form *form = prober->map->function->form;
    ThreadKernel *code = prober->map->function->code;
    const int num_parameters = form->survey->kernel->body->arguments.count;
    for (int i = 0; i < num_parameters; i++)
        code->parameters.items[i]->num_reads++;
    prober->map->first_check = prober->map->count;
    for (int i = 0; i < form->checks.count; i++) {
        Expression *test = assumptions_test(prober->arena, code->parameters.items, num_parameters,
                                            form->checks.items[i]->assumptions, form->required);
        test = test ? test : make_integer(prober->arena, 1);
        add_call(instrumenter, body, make_tally_call(prober, prober->map->count++, test));
    }
}

static void instrument_function(Arena *arena, Census *census, const Launcher *launcher, DeviceFunction *function)
{
    ThreadKernel *code = function->code;
    function->text = NULL; /* each counts for itself */
    TallyMap map = {.function = function, .first = census->num_tallies, .count = NUM_FIXED_TALLIES};
    Instrumenter instrumenter = {.prober = {arena, &map, launcher->instance->span, NULL, 0},
                                 .producer = function->form->roles ? &code->body.last->body : NULL};
    Body body = {0};
    Expression *first_tally = make_integer(arena, map.first), *count = make_integer(arena, 0);
    if (code->aligned)
        first_tally =
            make_binary(arena, first_tally, "+", make_binary(arena, make_variable(arena, code->aligned), "*", count));
    declare(arena, &body, "b2cu_thread", MAKE_CALL(arena, "::b2cu_counting::Thread", first_tally), false);
    instrumenter.prober.trip =
        declare(arena, &body, "b2cu_trip", make_literal(arena, "b2cu_thread.first_trip()"), false);
    count_checks(&instrumenter, &body);
    if (census->scope == CENSUS_OF_COSTS) {
        map.num_positions = number_statements(&code->body, 0);
        map.entries = NEW_ARRAY(arena, int, map.num_positions);
        instrument_body(&instrumenter, &code->body, &body);
    }
    count->integer = map.count; /* which is known only now */
    code->body = body;
    census->num_tallies += code->aligned ? 2 * map.count : map.count;
    PUSH(arena, census->maps, map);
}

static void instrument_families(Arena *arena, Census *census, const Launcher *launcher)
{
    for (int i = 0; i < launcher->families.count; i++)
        for (int j = 0; j < launcher->families.items[i].functions.count; j++)
            instrument_function(arena, census, launcher, &launcher->families.items[i].functions.items[j]);
}

static void instrument_launchers(Arena *arena, Census *census, const Program *program, LauncherList launchers)
{
    for (int i = 0; i < launchers.count; i++) {
        Launcher *launcher = &launchers.items[i];
        instrument_families(arena, census, launcher);
        for (int j = 0; j < launcher->configs.count; j++)
            if (launcher->configs.items[j].instance != launcher->instance)
                instrument_families(arena, census, &launcher->configs.items[j]);
        emit_launcher(arena, program, launcher);
    }
}

Census *instrument_translation(Arena *arena, Translation *translation, const GpuModel *gpu, CensusScope scope)
{
    const Program *program = translation->program;
    Census *census = NEW(arena, Census);
    *census = (Census){.gpu = gpu, .scope = scope, .source = program->source};
    instrument_launchers(arena, census, program, program->launchers);
    for (int i = 0; i < program->functions.count; i++)
        instrument_launchers(arena, census, program, program->functions.items[i]->launchers);
    translation->output = string_format(arena, "%s%s#line 1\n%s", embedded_text("run/meter.h"),
                                        embedded_text("run/meter.cuh"), emit_source_file(program));
    return census;
}
