#include "emit/cases.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "emit/launcher.h"
#include "emit/tuner.h"
#include "host/cases.h"
#include "host/values.h"

/* Callers are compiled against these numbers, so new types go at the end. */
static const Scalar DTYPES[] = {SCALAR_I1,    SCALAR_I8,   SCALAR_I16,  SCALAR_I32,  SCALAR_I64,
                                SCALAR_U8,    SCALAR_U16,  SCALAR_U32,  SCALAR_U64,  SCALAR_FP8E4,
                                SCALAR_FP8E5, SCALAR_FP16, SCALAR_BF16, SCALAR_FP32, SCALAR_FP64};
_Static_assert(COUNT_OF(DTYPES) == NUM_SCALARS, "every type can be chosen");

static const char *dtype_constant(Arena *arena, Scalar scalar)
{
    Text name = {.arena = arena};
    text_append(&name, "B2CU_");
    for (const char *at = scalar_info[scalar].name; *at; at++)
        text_append_char(&name, (char)toupper((unsigned char)*at));
    return text_string(&name);
}

void write_dtype_enumeration(Writer *writer, const Program *program)
{
    bool is_used = false;
    for (int i = 0; i < program->launchers.count; i++) {
        const Instance *instance = program->launchers.items[i].instance;
        is_used |= instance->parameters.count && instance->parameters.items[0].role == PARAMETER_DTYPE;
    }
    if (!is_used)
        return;
    Text constants = {.arena = writer->text.arena};
    for (int i = 0; i < COUNT_OF(DTYPES); i++)
        text_format(&constants, "%s%s", i ? ", " : "", dtype_constant(constants.arena, DTYPES[i]));
    write_gap(writer);
    write_line(writer, "#ifndef B2CU_DTYPE_DEFINED");
    write_line(writer, "#define B2CU_DTYPE_DEFINED");
    write_line(writer, "typedef enum b2cu_dtype { %s } b2cu_dtype;", text_string(&constants));
    write_line(writer, "#endif");
}

/* One function that is being printed. */
typedef struct Picker {
    Writer *writer;
    const Launcher *launcher;
    Entry entry;
} Picker;

/* The case as that function of it is declared. */
static Launcher as_declared(Arena *arena, const Launcher *chosen, Entry entry)
{
    return entry == ENTRY_LAUNCH ? *chosen : with_tuner_parameters(arena, *chosen);
}

static void write_call(const Picker *picker, const Launcher *chosen)
{
    Arena *arena = picker->writer->text.arena;
    const Launcher callee = as_declared(arena, chosen, picker->entry);
    Text arguments = {.arena = arena};
    for (int i = 0; i < callee.instance->parameters.count; i++) {
        const Variable *argument = picker->launcher->parameters[callee.selected_by->arguments[i]];
        text_append(&arguments, ", ");
        if (argument->type.base == C_BASE_VOID)
            text_format(&arguments, "(%s)", c_type_text(arena, callee.parameters[i]->type));
        text_append(&arguments, argument->name);
    }
    write_line(picker->writer, "return %s(stream%s%s);", entry_name(arena, callee.instance, picker->entry),
               entry_argument(picker->entry), text_string(&arguments));
}

static const Decision *decision_of(const Launcher *chosen, int depth)
{
    return &chosen->selected_by->decisions.items[depth];
}

/* The first cases, as long as they decide alike. */
static LauncherList first_group(LauncherList cases, int depth)
{
    int count = 1;
    while (count < cases.count &&
           decision_of(&cases.items[count], depth)->value == decision_of(cases.items, depth)->value)
        count++;
    return (LauncherList){cases.items, count, count};
}

static LauncherList after(LauncherList cases, LauncherList group)
{
    return (LauncherList){cases.items + group.count, cases.count - group.count, cases.count - group.count};
}

static void write_tests(const Picker *picker, LauncherList cases, int depth);

static void write_if(const Picker *picker, LauncherList cases, int depth, Expression *subject)
{
    Writer *writer = picker->writer;
    Arena *arena = writer->text.arena;
    const LauncherList first = first_group(cases, depth), second = after(cases, first);
    const bool first_is_true = decision_of(first.items, depth)->value;
    const LauncherList if_true = first_is_true ? first : second, if_false = first_is_true ? second : first;
    const bool needs_braces = if_true.count && if_true.items[0].selected_by->decisions.count > depth + 1;
    write_line(writer, "if (%s)%s", expression_text(arena, subject), needs_braces ? " {" : "");
    writer->depth++;
    write_tests(picker, if_true, depth + 1);
    if (needs_braces)
        close_block(writer);
    else
        writer->depth--;
    write_tests(picker, if_false, depth + 1);
}

static void write_switch(const Picker *picker, LauncherList cases, int depth, Expression *subject)
{
    Writer *writer = picker->writer;
    Arena *arena = writer->text.arena;
    const bool is_dtype = subject->kind == EXPRESSION_VARIABLE && subject->variable->type.base == C_BASE_DTYPE;
    write_line(writer, "switch (%s) {", expression_text(arena, subject));
    while (cases.count) {
        const LauncherList group = first_group(cases, depth);
        const int64_t value = decision_of(group.items, depth)->value;
        write_line(writer, "case %s:",
                   is_dtype ? dtype_constant(arena, (Scalar)value) : string_format(arena, "%" PRId64, value));
        writer->depth++;
        write_tests(picker, group, depth + 1);
        writer->depth--;
        cases = after(cases, group);
    }
    write_line(writer, "default:");
    write_line(writer, "    return cudaErrorInvalidValue;");
    write_line(writer, "}");
}

/* A row of quickest_estimate's table. */
static void write_estimate(const Picker *picker, const Launcher *chosen)
{
    Arena *arena = picker->writer->text.arena;
    const Case *within = chosen->selected_by;
    const CaseCosts *costs = within->costs;
    const HostExpression *counts[] = {host_product(arena, within->instance->grid, COUNT_OF(within->instance->grid)),
                                      costs->trips};
    Text row = {.arena = arena};
    for (int i = 0; i < COUNT_OF(counts); i++) {
        Expression *count = host_code(arena, picker->launcher, renumber_arguments(arena, counts[i], within->arguments));
        text_format(
            &row, "%s, ",
            expression_text(arena, count->kind == EXPRESSION_INTEGER ? count : make_cast(arena, C_DOUBLE, count)));
    }
    write_remark(picker->writer, "%s", within->description);
    write_line(picker->writer, "{%s%d, %d, %d, %d, %d, %d, %d},", text_string(&row), costs->busy.trip, costs->busy.rest,
               costs->alone.trip, costs->alone.rest, costs->at_once, chosen->needs.least_shared_bytes, costs->adding);
}

/* The cases differ only in free constants. */
static void write_quickest(const Picker *picker, LauncherList cases)
{
    Writer *writer = picker->writer;
    write_remark(writer,
                 "Runs the case whose estimated time is the shortest. The columns are those of LaunchEstimate.");
    write_line(writer, "switch (quickest_estimate({");
    writer->depth++;
    for (int i = 0; i < cases.count; i++)
        write_estimate(picker, &cases.items[i]);
    writer->depth--;
    write_line(writer, "})) {");
    for (int i = 0; i < cases.count; i++) {
        if (i + 1 < cases.count)
            write_line(writer, "case %d:", i);
        else
            write_line(writer, "default:");
        writer->depth++;
        write_call(picker, &cases.items[i]);
        writer->depth--;
    }
    write_line(writer, "}");
}

/* Every path through what it writes ends in a return. The cases agree in their first `depth` decisions. */
static void write_tests(const Picker *picker, LauncherList cases, int depth)
{
    Arena *arena = picker->writer->text.arena;
    if (!cases.count) {
        write_line(picker->writer, "return cudaErrorInvalidValue;");
        return;
    }
    if (cases.items[0].selected_by->decisions.count == depth || !decision_of(cases.items, depth)->subject) {
        if (cases.count > 1)
            write_quickest(picker, cases);
        else
            write_call(picker, cases.items);
        return;
    }
    const Decision *decision = decision_of(cases.items, depth);
    Body checks = {0};
    refuse_zero_divisors(&(HostWriter){arena, picker->launcher, &checks}, decision->subject);
    write_body(picker->writer, &checks);
    Expression *subject = host_code(arena, picker->launcher, decision->subject);
    (decision->is_boolean ? write_if : write_switch)(picker, cases, depth, subject);
}

void write_case_picker(Writer *writer, const Launcher *launcher)
{
    for (Entry entry = 0; entry < NUM_ENTRIES; entry++) {
        if (!has_entry(launcher->instance, entry))
            continue;
        open_function(writer, launcher, entry, true);
        write_body(writer, entry == ENTRY_LAUNCH ? &launcher->launch : &launcher->run);
        if (picks_case(launcher, entry))
            write_tests(&(Picker){writer, launcher, entry}, launcher->cases, 0);
        close_block(writer);
    }
}

void write_case_prototypes(Writer *writer, const Launcher *launcher)
{
    Arena *arena = writer->text.arena;
    write_gap(writer);
    for (int i = 0; i < launcher->cases.count; i++)
        for (Entry entry = 0; entry < NUM_ENTRIES; entry++) {
            const Launcher callee = as_declared(arena, &launcher->cases.items[i], entry);
            if (has_entry(callee.instance, entry))
                write_line(writer, "%s %s;", linkage_text(callee.linkage), entry_signature(arena, &callee, entry));
        }
}
