/* barriers.c: every place where threads wait for one another, and what is true once they go on. */
#include "emit/writer.h"
#include "explain/findings.h"

static BarrierFinding describe_barrier(const Findings *findings, const Statement *barrier)
{
    Arena *arena = findings->arena;
    const Expression *call = findings->code->barrier;
    const char *who = call ? "the consumers wait" : "threads wait", *reason = barrier_reason(arena, barrier);
    BarrierFinding finding = {.call = call ? call->text : "__syncthreads"};
    finding.reason = reason ? string_format(arena, "%s here; past this point, %s", who, reason)
                            : string_format(arena, "%s here because the source asks for it", who);
    return finding;
}

/* A warp's barriers and Hopper's waits are calls. */
static BarrierFinding describe_call(const Findings *findings, const Statement *statement)
{
    const char *function = statement->value->kind == EXPRESSION_CALL ? statement->value->text : NULL;
    if (string_equal(function, "__syncthreads"))
        return (BarrierFinding){.call = function,
                                .reason = "threads wait here, so that the mbarriers are set up before any is used"};
    if (string_equal(function, "__syncwarp") && statement->comment)
        return (BarrierFinding){.call = function,
                                .reason = string_format(findings->arena,
                                                        "only the lanes of one warp wait here; past this point, %s",
                                                        statement->comment)};
    if (string_equal(function, "take_turn"))
        return (BarrierFinding){.call = function,
                                .reason = "a consumer warpgroup waits until the other has started its multiplies, so "
                                          "that one uses the tensor cores while the other does the rest"};
    if ((string_equal(function, "mbarrier_wait") || string_equal(function, "meet_other_role")) && statement->comment)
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
        walk(findings, &statement->body);
        walk(findings, &statement->otherwise);
    }
}

void find_barriers(Findings *findings)
{
    walk(findings, &findings->code->body);
}
