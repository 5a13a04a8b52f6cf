#include "print.h"

#include <inttypes.h>
#include <string.h>

static const char *const TYPE_NAMES[] = {
    [I1] = "int1",        [I8] = "int8",      [U8] = "uint8",      [I16] = "int16",    [U16] = "uint16",
    [I32] = "int32",      [U32] = "uint32",   [I64] = "int64",     [U64] = "uint64",   [FP8E4] = "float8e4nv",
    [FP8E5] = "float8e5", [FP16] = "float16", [BF16] = "bfloat16", [FP32] = "float32", [FP64] = "float64",
};

/* $0 to $2 are the operands, and #0 to #2 the same where a number would take its neighbour's type. $n is the number,
 * $a the axis, $f the flag, $s the shape, $t the type, and $c a cast back from the type to which Triton widens. */
static const char *const PATTERNS[] = {
    [NODE_VARIABLE] = "v$n",
    [NODE_ARGUMENT] = "n$n",
    [NODE_ARRAY] = "p$n",
    [NODE_PROGRAM_ID] = "tl.program_id($n)",
    [NODE_NUM_PROGRAMS] = "tl.num_programs($n)",
    [NODE_ADD] = "($0 + #1)",
    [NODE_SUBTRACT] = "($0 - #1)",
    [NODE_MULTIPLY] = "($0 * #1)",
    [NODE_DIVIDE] = "($0 // #1)",
    [NODE_REMAINDER] = "($0 % #1)",
    [NODE_AND] = "($0 & #1)",
    [NODE_OR] = "($0 | #1)",
    [NODE_XOR] = "($0 ^ #1)",
    [NODE_SHIFT_LEFT] = "($0 << #1)",
    [NODE_SHIFT_RIGHT] = "($0 >> #1)",
    [NODE_MINIMUM] = "tl.minimum($0, $1)$c",
    [NODE_MAXIMUM] = "tl.maximum($0, $1)$c",
    [NODE_LESS] = "($0 < #1)",
    [NODE_LESS_EQUAL] = "($0 <= #1)",
    [NODE_GREATER] = "($0 > #1)",
    [NODE_GREATER_EQUAL] = "($0 >= #1)",
    [NODE_EQUAL] = "($0 == #1)",
    [NODE_NOT_EQUAL] = "($0 != #1)",
    [NODE_NEGATE] = "(-$0)",
    [NODE_INVERT] = "(~$0)",
    [NODE_ABSOLUTE] = "tl.abs($0)",
    [NODE_CAST] = "$0.to($t)",
    [NODE_BITCAST] = "$0.to($t, bitcast=True)",
    [NODE_WHERE] = "tl.where($0, $1, #2)",
    [NODE_RESHAPE] = "$0.reshape($s)",
    [NODE_BROADCAST] = "$0.broadcast_to($s)",
    [NODE_JOIN] = "tl.join($0, $1)",
    [NODE_SPLIT] = "tl.split($0)[$n]",
    [NODE_FLIP] = "tl.flip($0, $a)",
    [NODE_GATHER] = "tl.gather($0, $1, $a)",
    [NODE_SORT] = "tl.sort($0, descending=$f)",
    [NODE_DEFINE] = "v$n = $0",
    [NODE_UPDATE] = "v$n = $0",
    [NODE_IF] = "if $0:",
    [NODE_BARRIER] = "tl.debug_barrier()",
    [NODE_RETURN] = "return",
};

static const char *const REDUCTIONS[] = {
    [COMBINE_SUM] = "tl.sum($0, $a)$c",     [COMBINE_PRODUCT] = "tl.reduce($0, $a, product)",
    [COMBINE_MINIMUM] = "tl.min($0, $a)$c", [COMBINE_MAXIMUM] = "tl.max($0, $a)$c",
    [COMBINE_XOR] = "tl.xor_sum($0, $a)",   [COMBINE_OR] = "tl.reduce_or($0, $a)",
    [COMBINE_ARGMIN] = "tl.argmin($0, $a)", [COMBINE_ARGMAX] = "tl.argmax($0, $a)",
};

static const char *const SCANS[] = {
    [COMBINE_SUM] = "tl.cumsum($0, $a, $f)$c",
    [COMBINE_PRODUCT] = "tl.cumprod($0, $a, $f)$c",
    [COMBINE_MAXIMUM] = "tl.associative_scan($0, $a, larger, $f)",
    [COMBINE_LAST_NONZERO] = "tl.associative_scan($0, $a, last_nonzero, $f)",
    [COMBINE_RECURRENCE] = "tl.associative_scan(($0, $1), $a, recurrence, $f)[0]",
};

static const char *const ATOMICS[] = {
    [NODE_ADD] = "add",    [NODE_AND] = "and",     [NODE_OR] = "or",       [NODE_XOR] = "xor",
    [NODE_STORE] = "xchg", [NODE_MINIMUM] = "min", [NODE_MAXIMUM] = "max",
};

static const char *const HINTS[] = {"", ", cache_modifier=\".cg\"", ", eviction_policy=\"evict_last\""};

static const struct {
    const char *name, *rest;
} COMBINERS[] = {
    {"product", "(a, b):\n    return a * b"},
    {"larger", "(a, b):\n    return tl.where(a > b, a, b)"},
    {"last_nonzero", "(a, b):\n    return tl.where(b != 0, b, a)"},
    {"recurrence", "(a, a_factor, b, b_factor):\n    return a * b_factor + b, a_factor * b_factor"},
};

static const char *literal(Arena *arena, const Node *constant)
{
    const Element element = constant->form.element;
    if (element_is_float(element))
        return string_format(arena, "%.1f", (double)constant->number / 2);
    if (element == U64)
        return string_format(arena, "%" PRIu64, (uint64_t)constant->number);
    return string_format(arena, "%" PRId64, constant->number);
}

/* The subscript that reshapes by adding axes of one element, or NULL if none does. */
static const char *subscript(Arena *arena, Form from, Form to)
{
    Text text = {.arena = arena};
    int used = 0;
    for (int axis = 0; axis < to.rank; axis++) {
        const bool is_kept = used < from.rank && from.bits[used] == to.bits[axis];
        text_format(&text, "%s%s", axis ? ", " : "$0[", is_kept ? ":" : "None");
        used += is_kept;
    }
    return used == from.rank && from.rank ? string_format(arena, "%s]", text_string(&text)) : NULL;
}

static const char *permutation(Arena *arena, const Node *node)
{
    Text text = {.arena = arena};
    for (int axis = 0; axis < node->form.rank; axis++)
        text_format(&text, "%s%d", axis ? ", " : "", permuted_axis(node, axis));
    return string_format(arena, "$0.permute(%s)", text_string(&text));
}

static const char *dot_pattern(Arena *arena, const Node *node)
{
    static const char *const PRECISIONS[] = {
        [DOT_IEEE] = ", allow_tf32=False", [DOT_TF32] = "", [DOT_TF32X3] = ", input_precision=\"tf32x3\""};
    const char *precision = node->operands[0]->form.element == FP32 ? PRECISIONS[node->number] : "";
    if (node->axis)
        precision = string_format(arena, ", max_num_imprecise_acc=%d", node->axis - 1);
    if (node->operands[2] && node->flag)
        return string_format(arena, "($2 + tl.dot($0, $1%s))", precision);
    return string_format(arena, "tl.dot($0, $1%s%s)", node->operands[2] ? ", $2" : "", precision);
}

static const char *reduction_pattern(Arena *arena, const Node *node)
{
    const char *pattern = REDUCTIONS[node->number], *values = strstr(pattern, "$0");
    if (!node->operands[1])
        return pattern;
    return string_format(arena, "%.*stl.where($1, float(\"nan\"), $0)%s", (int)(values - pattern), pattern, values + 2);
}

static const char *pattern_of(Arena *arena, const Node *node)
{
    const char *mask = node->operands[1] ? ", mask=$1" : "", *special = NULL;
    switch (node->operation) {
    case NODE_CONSTANT:
        return string_format(arena, "tl.full($s, %s, $t)", literal(arena, node));
    case NODE_ARANGE:
        return string_format(arena, "tl.arange($n, %" PRId64 ")", node->number + form_size(node->form));
    case NODE_DIVIDE:
    case NODE_REMAINDER:
        special = PATTERNS[node->operation];
        return node->flag ? string_format(arena, "tl.where($1.to(tl.int1), %s, 0)", special) : special;
    case NODE_RESHAPE:
        special = subscript(arena, node->operands[0]->form, node->form);
        return special ? special : PATTERNS[NODE_RESHAPE];
    case NODE_PERMUTE:
        return permutation(arena, node);
    case NODE_HISTOGRAM:
        return string_format(arena, "tl.histogram($0, %d%s)", form_size(node->form), mask);
    case NODE_REDUCE:
        return reduction_pattern(arena, node);
    case NODE_SCAN:
        return SCANS[node->number];
    case NODE_DOT:
        return dot_pattern(arena, node);
    case NODE_LOAD:
        return string_format(arena, "tl.load($0%s%s%s)", mask, *mask && node->operands[2] ? ", other=#2" : "",
                             HINTS[node->number]);
    case NODE_STORE:
        return string_format(arena, "tl.store($0, $2%s%s)", mask, HINTS[node->number]);
    case NODE_ATOMIC:
        return string_format(arena, "tl.atomic_%s($0, $2%s%s)", ATOMICS[node->number], mask,
                             node->flag ? ", sem=\"relaxed\"" : "");
    case NODE_FOR:
        return node->axis ? "for v$n in tl.range(#0, #1, #2, num_stages=$a):" : "for v$n in range(#0, #1, #2):";
    default:
        return PATTERNS[node->operation];
    }
}

static void print_shape(Text *text, Form form)
{
    text_append_char(text, '[');
    for (int axis = 0; axis < form.rank; axis++)
        text_format(text, "%s%d", axis ? ", " : "", 1 << form.bits[axis]);
    text_append_char(text, ']');
}

/* A comparison gives a number its own type, which matters to one that i32 cannot hold or to an unsigned neighbour. */
static bool can_be_bare(const Node *node, const Node *operand)
{
    const Element element = operand->form.element;
    if (may_divide_by_zero(node))
        return false;
    const bool compares = node->operation >= NODE_LESS && node->operation <= NODE_NOT_EQUAL;
    return operand->operation == NODE_CONSTANT && !operand->form.rank && element != I1 && !is_fp8_element(element) &&
           (!compares || (operand->number >= 0 && operand->number <= INT32_MAX));
}

static void print_node(Text *text, const Node *node);

static void print_pattern(Text *text, const char *pattern, const Node *node)
{
    const Element element = node->form.element;
    for (const char *at = pattern; *at; at++) {
        if (*at != '$' && *at != '#') {
            text_append_char(text, *at);
        } else if (*++at >= '0' && *at <= '2') {
            const Node *operand = node->operands[*at - '0'];
            if (at[-1] == '#' && can_be_bare(node, operand))
                text_append(text, literal(text->arena, operand));
            else
                print_node(text, operand);
        } else if (*at == 'n' || *at == 'a') {
            text_format(text, "%" PRId64, *at == 'n' ? node->number : node->axis);
        } else if (*at == 'f') {
            text_append(text, node->flag ? "True" : "False");
        } else if (*at == 's') {
            print_shape(text, node->form);
        } else if (*at == 't') {
            text_format(text, "tl.%s", TYPE_NAMES[element]);
        } else if (element_size(element) < 4) {
            text_format(text, ".to(tl.%s)", TYPE_NAMES[element]);
        }
    }
}

static void print_node(Text *text, const Node *node)
{
    print_pattern(text, pattern_of(text->arena, node), node);
}

static void print_line(Text *text, int depth, const char *pattern, const Node *node)
{
    text_format(text, "%*s", 4 * depth, "");
    print_pattern(text, pattern, node);
    text_append_char(text, '\n');
}

static void print_body(Text *text, const NodeList *body, int depth)
{
    if (!body->count)
        text_format(text, "%*spass\n", 4 * depth, "");
    for (int i = 0; i < body->count; i++) {
        const Node *node = body->items[i];
        if (node->operation == NODE_WHILE) {
            print_line(text, depth, "v$n = #0", node);
            print_line(text, depth, "while v$n < #1:", node);
            print_body(text, &node->bodies[0], depth + 1);
            print_line(text, depth + 1, "v$n += #2", node);
            continue;
        }
        print_line(text, depth, pattern_of(text->arena, node), node);
        if (node->operation == NODE_IF || node->operation == NODE_FOR)
            print_body(text, &node->bodies[0], depth + 1);
        if (node->bodies[1].count) {
            print_line(text, depth, "else:", node);
            print_body(text, &node->bodies[1], depth + 1);
        }
    }
}

const char *print_kernel_text(Arena *arena, const Tree *tree)
{
    Text text = {.arena = arena};
    text_append_char(&text, '(');
    for (int i = 0; i < tree->arrays.count; i++)
        if (mentions(&tree->body, NODE_ARRAY, i))
            text_format(&text, "%sp%d: \"*%s\"", text.length > 1 ? ", " : "", i,
                        element_name(tree->arrays.items[i].element));
    for (int i = 0; i < tree->scalars.count; i++)
        if (mentions(&tree->body, NODE_ARGUMENT, i))
            text_format(&text, "%sn%d: \"%s\"", text.length > 1 ? ", " : "", i,
                        element_name(tree->scalars.items[i].element));
    text_append(&text, "):\n");
    print_body(&text, &tree->body, 1);
    return text_string(&text);
}

const char *print_combiners(Arena *arena, const char *source)
{
    Text text = {.arena = arena};
    for (int i = 0; i < COUNT_OF(COMBINERS); i++)
        if (strstr(source, COMBINERS[i].name))
            text_format(&text, "@triton.jit\ndef %s%s\n\n\n", COMBINERS[i].name, COMBINERS[i].rest);
    return text_string(&text);
}
