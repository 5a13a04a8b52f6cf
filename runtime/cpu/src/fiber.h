// fiber.h: stacks, and switching between them on one OS thread.
#pragma once

#include <stddef.h>

#if !defined(B2CU_UCONTEXT) && !(defined(__ELF__) && defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__)))
#define B2CU_UCONTEXT
#endif
#ifdef B2CU_UCONTEXT
#include <ucontext.h>
#endif

#pragma GCC visibility push(hidden)

extern "C" void b2cu_switch_stack(void **save, void *resume);

namespace b2cu_cpu
{
// Where a fiber goes on. It must not move once prepared.
struct Fiber {
#ifdef B2CU_UCONTEXT
    ucontext_t context;
#else
    void *stack_pointer;
#endif
};

inline void switch_fiber(Fiber &from, Fiber &to)
{
#ifdef B2CU_UCONTEXT
    swapcontext(&from.context, &to.context);
#else
    b2cu_switch_stack(&from.stack_pointer, to.stack_pointer);
#endif
}

// The stacks of one program's threads, in one mapping whose pages cost memory only once touched.
class Stacks
{
  public:
    Stacks() = default;
    Stacks(const Stacks &) = delete;
    Stacks &operator=(const Stacks &) = delete;
    ~Stacks();

    // Makes room for this many. False if the system has none.
    bool reserve(int count);
    // Sets the fiber to start in `entry`, which must never return, on the stack with this index.
    void prepare(Fiber &fiber, int index, void (*entry)());

  private:
    void release();

    char *mapping = nullptr;
    int capacity = 0;
};
} // namespace b2cu_cpu

#pragma GCC visibility pop
