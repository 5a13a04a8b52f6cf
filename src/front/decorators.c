/* decorators.c: evaluates triton.jit, triton.heuristics and triton.autotune above a kernel. */
#include "front/decorators.h"

#include "front/builtins/builtins.h"
#include "front/format.h"
#include "front/module.h"

typedef struct Reading {
    Decorations *decorations;
    const Function *kernel;
    Object *decorator;
} Reading;

static bool has_member(const Object *record, const char *name)
{
    return ((const Object *)map_get(record->members, name))->kind != OBJECT_NONE;
}

static void read_heuristics(Front *front, const Reading *reading)
{
    Object *values = known(front, map_get(reading->decorator->members, "values"));
    if (values->kind != OBJECT_DICT)
        fail(front, "triton.heuristics needs a dict, but it is given %s", describe(front, values));
    for (int i = 0; i < values->items.count; i += 2) {
        const Heuristic heuristic = {expect_string(front, values->items.items[i], "the name of a heuristic"),
                                     values->items.items[i + 1], front->builder.span};
        PUSH(front->arena, reading->decorations->heuristics, heuristic);
    }
}

static void read_autotune(Front *front, const Reading *reading)
{
    reading->decorations->is_autotuned = true;
    reading->decorations->is_pruned = has_member(reading->decorator, "prune_configs_by");
    const ObjectList configs = items_of(front, map_get(reading->decorator->members, "configs"));
    bool has_hook = false;
    for (int i = 0; i < configs.count; i++) {
        Object *config = known(front, configs.items[i]);
        if (!is_record(config, "triton.Config") ||
            known(front, map_get(config->members, "kwargs"))->kind != OBJECT_DICT)
            fail(front, "each config must be a triton.Config of a dict, but one is %s", describe(front, config));
        has_hook |= has_member(config, "pre_hook");
    }
    if (has_hook)
        warn_once(front, front->builder.span,
                  "the pre_hook of a config is host code, which b2cu does not run\n"
                  "do its work, such as zeroing an output, before each launch of '%s'",
                  reading->kernel->name);
    if (has_member(reading->decorator, "pre_hook") || has_member(reading->decorator, "post_hook"))
        warn_once(front, front->builder.span,
                  "the pre_hook and post_hook of triton.autotune are host code, which b2cu does not run\n"
                  "if '%s' needs their work, do it around each launch",
                  reading->kernel->name);
    reading->decorations->configs = configs;
}

static void read_decorator(Front *front, void *data)
{
    const Reading *reading = data;
    const Object *decorator = known(front, reading->decorator);
    if (is_record(decorator, "triton.heuristics"))
        read_heuristics(front, reading);
    else if (is_record(decorator, "triton.autotune"))
        read_autotune(front, reading);
    else if (is_record(decorator, "triton.jit") && has_member(decorator, "do_not_specialize"))
        reading->decorations->unspecialised = items_of(front, map_get(decorator->members, "do_not_specialize"));
}

static bool is_understood(const Object *object)
{
    static const char *const names[] = {"triton.jit", "triton.heuristics", "triton.autotune"};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (is_builtin(object, names[i]) || is_record(object, names[i]))
            return true;
    return is_transparent_decorator(object);
}

static void add_decorator(Front *front, Reading reading)
{
    const Failure *failure = attempt(front, read_decorator, &reading);
    if (failure)
        reading.decorations->problem = failure;
}

Decorations read_decorators(Front *front, const Function *kernel)
{
    Decorations decorations = {0};
    front->builder.span = kernel->definition->name_span;
    for (int i = kernel->tuners.count - 1; i >= 0; i--)
        add_decorator(front, (Reading){&decorations, kernel, kernel->tuners.items[i]});
    for (int i = 0; i < kernel->definition->decorators.count; i++) {
        const Expression *expression = kernel->definition->decorators.items[i], *callee = decorator_callee(expression);
        Object *decorator = evaluate_in(front, kernel->site, expression);
        front->builder.span = callee->span;
        if (is_understood(decorator) || is_understood(evaluate_in(front, kernel->site, callee)))
            add_decorator(front, (Reading){&decorations, kernel, decorator});
        else
            warn_once(front, callee->span,
                      "the decorator '%s' is ignored\ngive with -D any constant that it supplies, and do around each "
                      "launch of '%s' whatever else it does",
                      span_text(front->arena, callee->span), kernel->name);
    }
    front->builder.span = kernel->definition->name_span;
    return decorations;
}

Object *config_value(Front *front, const Object *config, const char *name)
{
    return config ? dict_get(front, map_get(config->members, "kwargs"), string_object(front, name)) : NULL;
}

bool may_be_specialised(const Decorations *decorations, const char *name, int position)
{
    for (int i = 0; i < decorations->unspecialised.count; i++) {
        const Object *item = decorations->unspecialised.items[i];
        if (item->kind == OBJECT_STRING ? string_equal(item->text, name)
                                        : is_integer(item) && item->integer == position)
            return false;
    }
    return true;
}
