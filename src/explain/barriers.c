/* barriers.c: every place where threads wait for one another, and what is true once they go on. */
#include "emit/writer.h"
#include "explain/findings.h"

static BarrierFinding describe_barrier(const Findings *findings, const Statement *barrier)
{
    Arena *arena = findings->arena;
    const Expression *call = findings->code->barrier;
    const char *who = call ? "the consumers wait" : "threads wait", *reason = barrier_reason(arena, barrier);
    BarrierFinding finding = {.call = call ? call->text : "__syncthreads"};
    if (barrier->value)
        who = string_format(arena, "if the caller passed one array for two parameters, %s", who);
    finding.reason = reason ? string_format(arena, "%s here; past this point, %s", who, reason)
                            : string_format(arena, "%s here because the source asks for it", who);
    return finding;
}

/* A warp's barriers and Hopper's waits are calls. */
static BarrierFinding describe_call(const Findings *findings, const Statement *statement)
{
    const Expression *call = statement->value;
    const char *function = call->text;
    if (call->helper == HELPER_ADD_ACROSS_CLUSTER)
        return (BarrierFinding){.call = function,
                                .reason = "the blocks that have shared the loop wait for each other's sums"};
    if (has_effect(call, WAITS_FOR_BLOCK))
        return (BarrierFinding){.call = function,
                                .reason = "threads wait here, so that the mbarriers are set up before any is used"};
    if (has_effect(call, WAITS_FOR_LANES) && statement->comment)
        return (BarrierFinding){.call = function,
                                .reason = string_format(findings->arena,
                                                        "only the lanes of one warp wait here; past this point, %s",
                                                        statement->comment)};
    if (has_effect(call, WAITS_FOR_TURN))
        return (BarrierFinding){.call = function,
                                .reason = "a consumer warpgroup waits until the other has started its multiplies, so "
                                          "that one uses the tensor cores while the other does the rest"};
    if (has_effect(call, WAITS_FOR_ROLE) && statement->comment)
        return (BarrierFinding){.call = function,
                                .reason =
                                    string_format(findings->arena, "one side of the ring waits for the other, until %s",
                                                  statement->comment)};
    return (BarrierFinding){0};
}

static void walk(Findings *findings, const Body *body)
{
    FOR_EACH_STATEMENT (statement, body) {
        BarrierFinding finding = {0};
        if (statement->kind == STATEMENT_BARRIER)
            finding = describe_barrier(findings, statement);
        else if (statement->kind == STATEMENT_EVALUATE)
            finding = describe_call(findings, statement);
        finding.line = finding.call ? statement_lines(findings, statement).last : 0;
        finding.statement = line_origin(findings, finding.line);
        if (finding.line)
            PUSH(findings->arena, findings->barriers, finding);
        if (!is_off_path(findings, statement, &statement->body))
            walk(findings, &statement->body);
        if (!is_off_path(findings, statement, &statement->otherwise))
            walk(findings, &statement->otherwise);
    }
}

void find_barriers(Findings *findings)
{
    walk(findings, &findings->code->body);
}
