/* names.c: give each variable a C name. The source's names come first; ours step aside for them. */
#include <ctype.h>
#include <string.h>

#include "base/system_names.h"
#include "thread/tidy.h"

static bool is_taken(const char *name, const Map *reserved)
{
    return is_system_name(name) || is_in_system_family(name) || map_get(reserved, name);
}

const char *safe_name(Arena *arena, const char *wanted, const Map *reserved)
{
    /* Leading underscores are the implementation's, and older compilers take only ASCII. */
    Text name = {.arena = arena};
    for (const char *at = wanted + strspn(wanted, "_"); *at; at++) {
        if ((unsigned char)*at < 0x80)
            text_append_char(&name, *at);
        else if ((*at & 0xC0) != 0x80)
            text_append_char(&name, 'u');
    }
    const char *base = text_string(&name);
    if (!isalpha((unsigned char)base[0]))
        base = string_format(arena, "unnamed%s", base);
    return is_taken(base, reserved) ? string_format(arena, "%s_", base) : base;
}

const char *unique_name(Arena *arena, Map *taken, const char *wanted)
{
    const char *first = safe_name(arena, wanted, taken), *name = first;
    for (int number = 2; map_get(taken, name); number++)
        name = string_format(arena, "%s%d", first, number);
    map_put(arena, taken, name, taken);
    return name;
}

typedef struct Namer {
    Arena *arena;
    Map reserved;     /* helpers, and the functions that this kernel calls */
    Map source_names; /* that some variable wants */
    Map visible;
    Map numbers; /* the last suffix given to each name, so that long runs of one name stay cheap */
} Namer;

static void reserve_function(void *context, Expression *expression)
{
    Namer *namer = context;
    if (expression->kind == EXPRESSION_CALL)
        map_put(namer->arena, &namer->reserved, expression->text, expression);
}

static bool has_source_name(const Variable *variable)
{
    return variable->is_from_source && !variable->is_renamed;
}

static void collect_names(Namer *namer, Body *body)
{
    FOR_EACH_STATEMENT (statement, body) {
        if (statement->variable && has_source_name(statement->variable))
            map_put(namer->arena, &namer->source_names, statement->variable->wanted, statement->variable);
        visit_expressions(statement, reserve_function, namer);
        collect_names(namer, &statement->body);
        collect_names(namer, &statement->otherwise);
    }
}

static bool is_free(const Namer *namer, const Variable *variable, const char *name)
{
    const bool is_its_own = has_source_name(variable) && string_equal(name, variable->wanted);
    return !map_get(&namer->visible, name) && (is_its_own || !map_get(&namer->source_names, name));
}

static const char *numbered_name(Namer *namer, const Variable *variable, const char *base)
{
    int *last = map_get(&namer->numbers, base);
    if (!last)
        map_put(namer->arena, &namer->numbers, base, last = NEW(namer->arena, int));
    const char *separator = string_ends_with(base, "_") ? "" : "_";
    const char *name = NULL;
    for (*last = *last < 16 ? 1 : *last; !name || !is_free(namer, variable, name) || is_system_name(name);)
        name = string_format(namer->arena, "%s%s%d", base, separator, ++*last);
    return name;
}

static void try_name(const Namer *namer, Variable *variable, const char *name)
{
    if (!variable->name && is_free(namer, variable, name) && !is_taken(name, &namer->reserved))
        variable->name = name;
}

static void try_longer_names(const Namer *namer, Variable *variable, const char *name)
{
    /* What is loaded or stored is known by its array, whose name the source may use too. */
    if (!variable->is_from_source && !strchr(variable->wanted, '|') && map_get(&namer->source_names, name)) {
        const char *kind = variable->length ? "values" : variable->type.depth ? "ptr" : "value";
        try_name(namer, variable,
                 string_format(namer->arena, "%s%s%s", name, string_ends_with(name, "_") ? "" : "_", kind));
    }
    try_name(namer, variable, string_format(namer->arena, "other_%s", name));
    try_name(namer, variable, string_format(namer->arena, "third_%s", name));
}

/* As `_mean`. Such a name is the implementation's only at file scope. */
static bool is_private_name(const char *name)
{
    if (name[0] != '_' || !islower((unsigned char)name[1]) || strstr(name, "__"))
        return false;
    while (*name && (unsigned char)*name < 0x80)
        name++;
    return !*name;
}

static void name_variable(Namer *namer, Variable *variable)
{
    Arena *arena = namer->arena;
    const char *first = safe_name(arena, first_choice(arena, variable), &namer->reserved);
    for (const char *at = variable->wanted; *at && !variable->name; at += *at == '|') {
        const size_t length = strcspn(at, "|");
        const char *name = safe_name(arena, string_copy(arena, at, length), &namer->reserved);
        variable->name = is_free(namer, variable, name) ? name : NULL;
        at += length;
    }
    if (!variable->name)
        try_longer_names(namer, variable, first);
    if (!variable->name)
        variable->name = numbered_name(namer, variable, first);
    map_put(namer->arena, &namer->visible, variable->name, variable);
}

static void name_local(Namer *namer, Variable *variable)
{
    if (has_source_name(variable) && is_private_name(variable->wanted))
        try_name(namer, variable, variable->wanted);
    name_variable(namer, variable);
}

static void name_body(Namer *namer, Body *body)
{
    FOR_EACH_STATEMENT (statement, body) {
        if (statement->variable)
            name_local(namer, statement->variable);
        name_body(namer, &statement->body);
        name_body(namer, &statement->otherwise);
        if (statement->variable && statement->kind == STATEMENT_LOOP)
            map_put(namer->arena, &namer->visible, statement->variable->name, NULL);
    }
    FOR_EACH_STATEMENT (statement, body)
        if (statement->variable)
            map_put(namer->arena, &namer->visible, statement->variable->name, NULL);
}

void name_variables(ThreadKernel *kernel, const Map *reserved)
{
    enclose_namesakes(kernel, true);
    qualify_namesakes(kernel);
    enclose_namesakes(kernel, false);
    Namer namer = {.arena = kernel->arena, .reserved = map_copy(kernel->arena, reserved)};
    for (int i = 0; i < kernel->parameters.count; i++)
        map_put(namer.arena, &namer.source_names, kernel->parameters.items[i]->wanted, kernel);
    collect_names(&namer, &kernel->body);
    for (int i = 0; i < kernel->parameters.count; i++)
        name_variable(&namer, kernel->parameters.items[i]);
    if (kernel->aligned)
        name_variable(&namer, kernel->aligned);
    name_body(&namer, &kernel->body);
}
