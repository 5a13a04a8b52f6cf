#include "ir/print.h"

#include <inttypes.h>

#include "base/map.h"

typedef struct Printer {
    Text *text;
    const char **labels; /* by value id */
    Map counts;          /* how many values have had each name */
} Printer;

static const char *label(Printer *printer, const Value *value)
{
    Arena *arena = printer->text->arena;
    if (!value)
        return "_";
    if (!printer->labels[value->id]) {
        const char *name = value->name ? value->name : "";
        if (!map_get(&printer->counts, name))
            map_put(arena, &printer->counts, name, NEW(arena, int));
        const int number = (*(int *)map_get(&printer->counts, name))++;
        printer->labels[value->id] = !value->name ? string_format(arena, "%%%d", number)
                                     : number     ? string_format(arena, "%%%s.%d", name, number)
                                                  : string_format(arena, "%%%s", name);
    }
    return printer->labels[value->id];
}

static void print_values(Printer *printer, const ValueList *values, bool with_types)
{
    for (int i = 0; i < values->count; i++) {
        text_format(printer->text, "%s%s", i ? ", " : "", label(printer, values->items[i]));
        if (with_types)
            text_format(printer->text, ": %s", type_text(printer->text->arena, values->items[i]->type));
    }
}

static void print_view(Text *text, const Op *op)
{
    for (int bit = 0; bit < shape_bits(operand(op, 0)->type.shape); bit++) {
        const int8_t from = op->as.view.from[bit];
        text_append(text, bit ? " " : " bits ");
        if (from < 0)
            text_append(text, from == VIEW_ONE ? "=1" : "=0");
        else
            text_format(text, "%d", from);
    }
}

static void print_attributes(Printer *printer, const Op *op)
{
    static const char *const atomics[] = {"add", "min", "max", "and", "or", "xor", "exchange", "compare_and_swap"};
    Text *text = printer->text;
    switch (op->kind) {
    case OP_CONSTANT:
        if (type_is_float(result(op)->type))
            text_format(text, " %.9g", op->as.real);
        else
            text_format(text, " %" PRId64, op->as.integer);
        break;
    case OP_PROGRAM_ID:
    case OP_PARTNER_ID:
    case OP_NUM_PROGRAMS:
    case OP_GATHER:
        text_format(text, " axis %d", op->as.axis);
        break;
    case OP_REDUCE:
    case OP_SCAN:
        text_format(text, " axis %d%s", op->as.fold.axis, op->as.fold.reverse ? " reverse" : "");
        break;
    case OP_SHARE:
        text_append(text, op->as.is_end ? " end" : "");
        break;
    case OP_CALL:
        text_format(text, " %s", op->as.function);
        break;
    case OP_VIEW:
        print_view(text, op);
        break;
    case OP_ATOMIC:
        text_format(text, " %s%s%s", atomics[op->as.atomic.kind], op->as.atomic.acquires ? " acquire" : "",
                    op->as.atomic.releases ? " release" : "");
        break;
    case OP_DOT:
        text_append(text, op->as.dot.allow_tf32 ? " tf32" : op->as.dot.allow_tf32x3 ? " tf32x3" : "");
        if (op->as.dot.imprecise_depth != ANY_DEPTH)
            text_format(text, " imprecise %d", op->as.dot.imprecise_depth);
        break;
    case OP_FETCHED:
        text_format(text, " %s", label(printer, result(op->as.fetch)));
        break;
    default:
        break;
    }
}

static void print_region(Printer *printer, const char *heading, const Region *region, int indent)
{
    Text *text = printer->text;
    text_format(text, "%*s%s(", indent, "", heading);
    print_values(printer, &region->arguments, true);
    text_append(text, ")\n");
    FOR_EACH_OP (op, region) {
        text_format(text, "%*s", indent + 2, "");
        print_values(printer, &op->results, false);
        text_format(text, "%s%s%s", op->results.count ? " = " : "", op_info[op->kind].spelling,
                    op->operands.count ? " " : "");
        print_values(printer, &op->operands, false);
        print_attributes(printer, op);
        for (int i = 0; i < op->results.count; i++)
            text_format(text, "%s%s", i ? ", " : " : ", type_text(text->arena, op->results.items[i]->type));
        text_append_char(text, '\n');
        for (int i = 0; i < 2 && op->regions[i]; i++)
            print_region(printer, "region", op->regions[i], indent + 4);
    }
}

void print_kernel(Text *text, const char *name, const Kernel *kernel)
{
    Printer printer = {.text = text, .labels = NEW_ARRAY(text->arena, const char *, kernel->num_values)};
    print_region(&printer, string_format(text->arena, "kernel %s", name), kernel->body, 0);
}
