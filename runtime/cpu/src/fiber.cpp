// fiber.cpp: a switch saves only what the calling convention tells a function to keep. swapcontext also saves the
// signal mask, with a system call, which makes it many times slower.
#include "fiber.h"

#include <sys/mman.h>

#ifndef B2CU_UCONTEXT
asm(R"(
    .pushsection .text
    .globl b2cu_switch_stack
    .hidden b2cu_switch_stack
    .type b2cu_switch_stack, %function
    .p2align 4
b2cu_switch_stack:
)"
#ifdef __x86_64__
    R"(
    pushq %rbp; pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15
    movq %rsp, (%rdi)
    movq %rsi, %rsp
    popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp
)"
#else
    R"(
    stp x29, x30, [sp, #-160]!
    stp x19, x20, [sp, #16]; stp x21, x22, [sp, #32]; stp x23, x24, [sp, #48]
    stp x25, x26, [sp, #64]; stp x27, x28, [sp, #80]
    stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]; stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]
    mov x2, sp
    str x2, [x0]
    mov sp, x1
    ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]; ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]
    ldp x25, x26, [sp, #64]; ldp x27, x28, [sp, #80]
    ldp x19, x20, [sp, #16]; ldp x21, x22, [sp, #32]; ldp x23, x24, [sp, #48]
    ldp x29, x30, [sp], #160
)"
#endif
    R"(
    ret
    .size b2cu_switch_stack, . - b2cu_switch_stack
    .popsection
)");
#endif

namespace b2cu_cpu
{
namespace
{
// Twice the local memory that CUDA allows a thread. The odd part spreads the stacks over the cache's sets.
constexpr size_t STACK_BYTES = (1 << 20) + 4096 + 320;

// Only the first stack has a guard below it. All threads run the same code, so that one overflows if any does, and a
// guard for each would soon use up the mappings that a process may have. It is wide so that no frame steps over it.
constexpr size_t GUARD_BYTES = 64 << 20;
} // namespace

Stacks::~Stacks()
{
    release();
}

void Stacks::release()
{
    if (mapping)
        munmap(mapping, GUARD_BYTES + capacity * STACK_BYTES);
    mapping = nullptr;
    capacity = 0;
}

bool Stacks::reserve(int count)
{
    if (count <= capacity)
        return true;
    release();
    const size_t bytes = count * STACK_BYTES;
    void *memory = mmap(nullptr, GUARD_BYTES + bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    mapping = static_cast<char *>(memory);
    capacity = count;
    if (mprotect(mapping + GUARD_BYTES, bytes, PROT_READ | PROT_WRITE) != 0) {
        release();
        return false;
    }
#ifdef MADV_NOHUGEPAGE
    madvise(mapping + GUARD_BYTES, bytes, MADV_NOHUGEPAGE);
#endif
    return true;
}

void Stacks::prepare(Fiber &fiber, int index, void (*entry)())
{
    char *bottom = mapping + GUARD_BYTES + index * STACK_BYTES;
#ifdef B2CU_UCONTEXT
    getcontext(&fiber.context);
    fiber.context.uc_stack.ss_sp = bottom;
    fiber.context.uc_stack.ss_size = STACK_BYTES;
    fiber.context.uc_link = nullptr;
    makecontext(&fiber.context, entry, 0);
#else
    // What b2cu_switch_stack would have left, had `entry` called it. On x86-64 a null return address follows.
#ifdef __x86_64__
    constexpr int SLOTS = 8, RETURN_SLOT = 6;
#else
    constexpr int SLOTS = 20, RETURN_SLOT = 1;
#endif
    void **frame = reinterpret_cast<void **>(bottom + STACK_BYTES) - SLOTS;
    for (int slot = 0; slot < SLOTS; slot++)
        frame[slot] = nullptr;
    frame[RETURN_SLOT] = reinterpret_cast<void *>(entry);
    fiber.stack_pointer = frame;
#endif
}
} // namespace b2cu_cpu
