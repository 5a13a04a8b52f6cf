#include "driver/orders.h"

#include <ctype.h>

#include "base/bits.h"

typedef struct Orders {
    DeviceFunction *usual;
    SharedText *text;
    VECTOR(int) strides; /* for each flag, the parameter that it says is 1 */
} Orders;

/* What stands before a function's body is written once, for all. */
static bool have_same_bounds(const Form *usual, const Form *other)
{
    return usual->threads == other->threads && usual->least_blocks[true] == other->least_blocks[true] &&
           (usual->roles ? usual->roles->blocks : 0) == (other->roles ? other->roles->blocks : 0);
}

static unsigned flags_of(const Orders *orders, const Form *form)
{
    unsigned flags = 0;
    for (int i = 0; i < orders->strides.count; i++)
        flags |= (unsigned)form->hoped[orders->strides.items[i]].is_one << i;
    return flags;
}

static bool are_new_flags(const SharedText *text, unsigned flags)
{
    for (int i = 0; i < text->num_members; i++)
        if (!(flags & ~text->members[i].flags))
            return false;
    return true;
}

/* A stride that is 1 in this order and in none before it; or -1. */
static int telling_stride(const Orders *orders, const DeviceFunction *function)
{
    for (int i = 0; i < function->form->survey->kernel->body->arguments.count; i++) {
        bool is_new = function->form->hoped[i].is_one;
        for (const DeviceFunction *earlier = orders->usual; earlier < function; earlier++)
            is_new &= !earlier->form->hoped[i].is_one;
        if (is_new)
            return i;
    }
    return -1;
}

static void add_flag(Orders *orders, int stride)
{
    const ThreadKernel *code = orders->usual->code;
    Text name = {.arena = code->arena};
    for (const char *at = code->parameters.items[stride]->name; *at; at++)
        text_append_char(&name, (char)toupper((unsigned char)*at));
    text_append(&name, string_ends_with(text_string(&name), "_") ? "IS_1" : "_IS_1");
    Variable *flag = variable_create(code->arena, C_BOOL, text_string(&name), 0);
    flag->name = take_text_name(orders->text, flag->wanted);
    PUSH(code->arena, orders->text->flags, flag);
    PUSH(code->arena, orders->strides, stride);
}

static void try_order(Orders *orders, DeviceFunction *function)
{
    SharedText *text = orders->text;
    if (function->form->survey != orders->usual->form->survey || !have_same_bounds(orders->usual->form, function->form))
        return;
    const int known_flags = text->flags.count, stride = telling_stride(orders, function);
    if (stride >= 0)
        add_flag(orders, stride);
    const unsigned flags = flags_of(orders, function->form);
    if (!are_new_flags(text, flags) || !join_shared_text(text, (Member){function->code, flags})) {
        text->flags.count = orders->strides.count = known_flags;
        return;
    }
    orders->usual->text = function->text = text;
    function->member = text->num_members - 1;
}

void share_text_of_orders(const FunctionList *functions, const Map *reserved)
{
    Orders orders = {0};
    for (DeviceFunction *function = functions->items; function < functions->items + functions->count; function++) {
        if (function->form->kind != VARIANT_REORDERED) {
            orders = (Orders){.usual = function->code->aligned ? function : NULL};
        } else if (orders.usual) {
            orders.text = orders.text ? orders.text : start_shared_text(orders.usual->code, reserved);
            try_order(&orders, function);
        }
    }
}
