#include "plan/print.h"

#include "ir/view.h"

static const char *parameter_name(const Form *form, int index)
{
    return form->survey->kernel->body->arguments.items[index]->name;
}

static const char *array_of(const Form *form, Roots roots)
{
    const ValueList *parameters = &form->survey->kernel->body->arguments;
    for (int i = 0; i < parameters->count; i++)
        if (surveyed(form->survey, parameters->items[i])->roots & roots)
            return parameter_name(form, i);
    return "a computed address";
}

static void print_assumptions(Text *text, const Form *form, const char *lead, const Assumption *assumptions,
                              const Assumption *known)
{
    bool has_any = false;
    for (int i = 0; i < form->survey->kernel->body->arguments.count; i++) {
        if (same_assumptions(&assumptions[i], known ? &known[i] : &(Assumption){0}, 1))
            continue;
        text_format(text, "%s%s", has_any ? ", " : lead, parameter_name(form, i));
        if (assumptions[i].is_one)
            text_append(text, " == 1");
        else
            text_format(text, " %% %d == 0", 1 << assumptions[i].alignment);
        has_any = true;
    }
    text_append(text, has_any ? "\n" : "");
}

static void print_roles(Text *text, const Roles *roles)
{
    text_format(text, "  producer: %d stages of %d bytes", roles->stages, roles->stage_bytes);
    if (roles->producer_registers[true])
        text_format(text, "; %d registers, and %d for a consumer", roles->producer_registers[true],
                    roles->consumer_registers[true]);
    text_format(text, "%s%s\n", roles->is_persistent ? "; many programs to a block" : "",
                roles->is_gated ? "; waits for the consumers before each loop" : "");
    if (roles->is_mirrored)
        text_append(text, "  a block takes long and short programs by turns\n");
    if (roles->paired_loop)
        text_append(text, "  pairs of blocks fetch their common tiles once\n");
    if (roles->split_loop)
        text_format(text, "  a cluster may share the loop, and adding its sums costs %d trips\n", roles->split_cost);
}

static void print_packing(Text *text, Packing packing)
{
    if (packing.kind == PACK_ALONG_AXES)
        text_format(text, "  %d x %d x %d programs to a block\n", 1 << packing.bits[0], 1 << packing.bits[1],
                    1 << packing.bits[2]);
    else if (packing.kind)
        text_format(text, "  %d programs to a block, %s\n", 1 << packed_bits(packing),
                    packing.kind == PACK_BY_WARPS ? "a warp for each" : "in the grid's order");
}

static int widest_bytes(const ThreadKernel *code, const Op *op)
{
    int bytes = 0;
    for (int i = 0; i < code->accesses.count; i++)
        bytes = maximum(bytes, code->accesses.items[i].op == op ? code->accesses.items[i].bytes : 0);
    return bytes;
}

static void print_access(Text *text, const DeviceFunction *function, const Op *op)
{
    const Form *form = function->form;
    const AccessForm *access = access_form(form, op);
    const int bytes = widest_bytes(function->code, op);
    text_format(text, "%s %s: %d bytes at a time", op_info[op->kind].spelling,
                array_of(form, surveyed(form->survey, operand(op, ACCESS_POINTER))->roots), bytes);
    if (op->kind == OP_FETCH)
        text_format(text, ", by %s%s", access->box ? "TMA or " : "",
                    bytes >= MIN_ASYNC_BYTES ? "cp.async" : "registers");
    text_append(text, access->is_in_parts ? ", in parts" : "");
    text_append(text, op->kind == OP_STORE && access->box ? ", or by TMA" : "");
    if (access->prefetch)
        text_format(text, ", prefetched %d ahead", access->prefetch_trips);
    if (access->check && access->check->access)
        print_assumptions(text, form, ", if ", access->check->assumptions, form->required);
    else
        text_append(text, access->check ? ", if ALIGNED\n" : "\n");
}

static void print_dot(Text *text, const DotForm *dot)
{
    static const char *const sources[] = {[FROM_REGISTERS] = "registers",
                                          [FROM_ELEMENTS] = "its tile's elements",
                                          [FROM_MATRICES] = "ldmatrix",
                                          [FROM_DESCRIPTOR] = "a descriptor"};
    text_format(text, "dot: %s", dot->unit->name);
    if (dot->unit->reads_shared_memory)
        text_format(text, " of %d columns", 1 << dot->n_bits);
    for (int i = 0; i < 2; i++)
        text_format(text, ", %s from %s%s", i ? "right" : "left", sources[dot->sides[i].source],
                    dot->sides[i].transposes ? " transposed" : "");
    if (dot->has_partial_sums)
        text_format(text, ", added in fp32 after %d slices", 1 << dot->partial_bits);
    text_format(text, "%s%s\n", dot->refusal.reason ? "; " : "", dot->refusal.reason ? dot->refusal.reason : "");
}

static void print_op(Text *text, const DeviceFunction *function, const Op *op)
{
    const Form *form = function->form;
    const LoopForm *loop = op->kind == OP_PIPELINE && !form->roles ? form->loops[op->id] : NULL;
    const ReductionForm *reduction = &form->reductions[op->id];
    if (!loop && !form->accesses[op->id] && !form->dots[op->id] && !reduction->running_total &&
        !(op->kind == OP_REDUCE && reduction->unscaled))
        return;
    text_format(text, "  line %d: ", op->span.source ? span_line(op->span) : 0);
    if (loop)
        text_format(text, "loop: %s%d stages of %d bytes%s\n", loop->is_elastic ? "up to " : "", op->as.loop.num_stages,
                    loop->stage_bytes, loop->product ? ", a slice held over the barrier" : "");
    else if (form->accesses[op->id])
        print_access(text, function, op);
    else if (form->dots[op->id])
        print_dot(text, form->dots[op->id]);
    else
        text_format(text, "reduction: %s\n",
                    reduction->running_total ? "finished after its loop" : "scaled afterwards");
}

static void print_function(Text *text, const DeviceFunction *function)
{
    const Form *form = function->form;
    text_format(text, "function %s for %s\n", function->name, form->target->name);
    text_format(text, "  %d threads, %d bytes of shared memory, about %d registers, %d to a multiprocessor\n",
                form->threads, function->code->shared_bytes, function->registers, function->blocks);
    print_packing(text, form_packing(form));
    print_assumptions(text, form, "  requires ", form->required, NULL);
    if (form->tuned)
        print_assumptions(text, form, "  ALIGNED is ", form->tuned, form->required);
    for (int root = 0; root < MAX_ROOTS; root++)
        for (Roots rest = form->apart.partners[root]; rest; rest &= rest - 1)
            text_format(text, "  requires %s != %s\n", array_of(form, UINT64_C(1) << root),
                        array_of(form, rest & -rest));
    if (function->device_bytes)
        text_format(text, "  requires a GPU with %d bytes of shared memory\n", function->device_bytes);
    if (form->roles)
        print_roles(text, form->roles);
    for (int i = 0; i < form->survey->ops.count; i++)
        print_op(text, function, form->survey->ops.items[i]);
}

void print_family(Text *text, const Family *family)
{
    for (int i = 0; i < family->functions.count; i++)
        print_function(text, &family->functions.items[i]);
    for (int i = 0; i < family->rejections.count; i++) {
        const Rejection *rejection = &family->rejections.items[i];
        const Span span = rejection->refusal.span;
        text_format(text, "refused %s, at line %d: %s\n", rejection->what, span.source ? span_line(span) : 0,
                    rejection->refusal.reason);
    }
}
