/* module.c: the lazy evaluation of module-level names. */
#include "front/module.h"

#include "base/bits.h"
#include "front/evaluate.h"
#include "front/settings.h"
#include "front/walk.h"

static bool has_star_import(Arena *arena, Statement *statement)
{
    StatementList all = {0};
    flatten_statement(arena, statement, &all);
    for (int i = 0; i < all.count; i++)
        if (all.items[i]->kind == STATEMENT_IMPORT_FROM && string_equal(all.items[i]->aliases.items[0].name, "*"))
            return true;
    return false;
}

static void find_globals(Arena *arena, StatementList block, Map *globals)
{
    const StatementList all = flatten_block(arena, block);
    for (int i = 0; i < all.count; i++) {
        Statement *statement = all.items[i];
        if (statement->kind == STATEMENT_DEF || statement->kind == STATEMENT_CLASS)
            find_globals(arena, statement->body, globals);
        for (int j = 0; statement->kind == STATEMENT_GLOBAL && j < statement->names.count; j++)
            map_put(arena, globals, statement->names.items[j], statement);
    }
}

static Outline *outline_of(Front *front, StatementList body)
{
    Arena *arena = front->arena;
    Outline *outline = NEW(arena, Outline);
    outline->body = body;
    for (int position = 0; position < body.count; position++) {
        StringList names = {0};
        collect_changed_names(arena, body.items[position], &names);
        for (int i = 0; i < names.count; i++) {
            PositionList *binders = map_get(&outline->binders, names.items[i]);
            if (!binders) {
                binders = NEW(arena, PositionList);
                map_put(arena, &outline->binders, names.items[i], binders);
            }
            PUSH(arena, *binders, position);
        }
        if (has_star_import(arena, body.items[position]))
            PUSH(arena, outline->star_imports, position);
    }
    return outline;
}

Outline *file_outline(Front *front, const SyntaxTree *tree)
{
    if (tree->refusal.message)
        raise_failure(front, syntax_failure(front, &tree->refusal));
    Outline *outline = outline_of(front, tree->body);
    find_globals(front->arena, tree->body, &outline->globals);
    return outline;
}

Module *new_module(Front *front, const char *name, const char *directory, const Outline *outline)
{
    Module *module = NEW(front->arena, Module);
    *module = (Module){.name = name, .directory = directory, .outline = outline};
    module->scopes = NEW_ARRAY(front->arena, Scope *, outline->body.count);
    return module;
}

Module *nested_module(Front *front, Module *parent, const Statement *definition)
{
    Module *module = new_module(front, definition->name, parent->directory, outline_of(front, definition->body));
    module->parent = parent;
    if (definition->kind == STATEMENT_CLASS)
        module->class_definition = definition;
    else
        module->formals = &definition->formals;
    return module;
}

Object *module_object(Front *front, Module *module)
{
    return new_object(front, (Object){.kind = OBJECT_MODULE, .module = module});
}

Scope *statement_scope(Front *front, Module *module, int position)
{
    Scope *scope = new_scope(front, NULL, module);
    scope->is_statement = true;
    scope->position = position;
    return scope;
}

/* What evaluating host code in the middle of something else must put back. */
typedef struct Interruption {
    Frame *frame;
    Builder builder;
    Scope *active;
} Interruption;

static Interruption enter_scope(Front *front, Scope *scope)
{
    Interruption interruption = {.builder = front->builder, .active = scope->module->active};
    interruption.frame = push_frame(front, scope, NULL);
    front->frame->is_standard = scope->module->is_standard;
    if (scope->is_statement)
        scope->module->active = scope;
    descend(front);
    return interruption;
}

static void leave_scope(Front *front, const Scope *scope, const Interruption *interruption)
{
    ascend(front);
    scope->module->active = interruption->active;
    front->frame = interruption->frame;
    front->builder = interruption->builder;
}

Object *evaluate_in(Front *front, Scope *scope, const Expression *expression)
{
    const Interruption interruption = enter_scope(front, scope);
    Object *object = evaluate_or_unknown(front, expression);
    leave_scope(front, scope, &interruption);
    return object;
}

static const Scope *run_statement(Front *front, Module *module, int position)
{
    if (!module->scopes[position]) {
        Scope *scope = module->scopes[position] = statement_scope(front, module, position);
        const Interruption interruption = enter_scope(front, scope);
        copy_mutated(front, module->outline->body.items[position]);
        execute_host_statement(front, module->outline->body.items[position]);
        leave_scope(front, scope, &interruption);
    }
    return module->scopes[position];
}

static Object *find_in_statement(Front *front, Module *module, const Scope *scope, const char *name)
{
    Object *object = map_get(&scope->names, name);
    /* Modules may import * from each other, and then see only what stands above the import. */
    Scope *const active = module->active;
    for (int i = scope->star_imports.count - 1; !object && i >= 0 && name[0] != '_'; i--) {
        Object *source = scope->star_imports.items[i];
        module->active = statement_scope(front, module, scope->position);
        descend(front);
        object = source->kind == OBJECT_MODULE ? module_find(front, source->module, name)
                                               : find_attribute(front, source, name);
        ascend(front);
        module->active = active;
        if (object && object->kind == OBJECT_UNKNOWN && source->kind != OBJECT_MODULE)
            object = NULL;
    }
    return object;
}

/* -1 if there is none. */
static int last_before(const PositionList *positions, int limit)
{
    int low = 0, high = positions ? positions->count : 0;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (positions->items[middle] < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? positions->items[low - 1] : -1;
}

static Object *unknown_because(Front *front, Span span, const char *reason)
{
    const Failure failure = {.span = span, .message = reason};
    return unknown_object(front, arena_copy(front->arena, &failure, sizeof failure));
}

static Object *find_formal(Front *front, const Module *module, const char *name)
{
    for (int i = 0; module->formals && i < module->formals->count; i++) {
        if (!string_equal(module->formals->items[i].name, name))
            continue;
        return unknown_because(
            front, module->formals->items[i].span,
            string_format(front->arena, "it is a parameter of the host function '%s'", module->name));
    }
    return NULL;
}

static Object *find_bound(Front *front, Module *module, const char *name, const PositionList *binders)
{
    const Scope *active = module->active;
    Object *object = active ? find_in_statement(front, module, active, name) : NULL;
    for (int position = active ? active->position : module->outline->body.count; !object;) {
        position = maximum(last_before(binders, position), last_before(&module->outline->star_imports, position));
        if (position < 0)
            return find_formal(front, module, name);
        take_steps(front, 1);
        object = find_in_statement(front, module, run_statement(front, module, position), name);
    }
    return object;
}

Object *module_find(Front *front, Module *module, const char *name)
{
    const PositionList *binders = map_get(&module->outline->binders, name);
    if (module->is_standard)
        return find_bound(front, module, name, binders);
    Setting *override = map_get(&front->overrides, name);
    if (override && !override->is_being_evaluated &&
        (binders || module == front->main || map_get(&module->outline->globals, name) ||
         find_formal(front, module, name)))
        return with_constant_name(front, setting_value(front, override), name);
    if (string_equal(name, "__name__") && !binders)
        return string_object(front, module->name);
    const Statement *global = map_get(&module->outline->globals, name);
    if (global)
        return unknown_because(front, global->span, "host code can change it at any time");
    Object *object = find_bound(front, module, name, binders);
    return object ? with_constant_name(front, object, name) : NULL;
}
