// hopper.cu: checks every Hopper helper against a plain reference: the instructions on an H100, and their models on the
// CPU. It prints each case that fails and goes on. The exit status is 77 if no device can run it.
#include "ring_checks.cuh"
#include "tma_checks.cuh"
#include "wgmma_checks.cuh"

#include <unistd.h>

constexpr int TURNS = 6;

// Two warpgroups take turns to append to a log. The third has returned, and so have some lanes of the others.
static __global__ void __launch_bounds__(HOPPER_THREADS(384), 1) take_turns(volatile int *log)
{
#if HAS_HOPPER
    const int group = threadIdx.x / 128;
    if (group == 2 || threadIdx.x % 32 >= 30)
        return;
    if (group == 0)
        named_barrier_arrive(2, 256);
    for (int turn = 0; turn < TURNS; turn++) {
        named_barrier_sync(1 + group, 256);
        if ((int)threadIdx.x % 128 == 32 * (turn % 4)) {
            const int count = log[0] + 1;
            log[count] = 10 * turn + group;
            log[0] = count;
        }
        if (group == 1 || turn + 1 < TURNS)
            named_barrier_arrive(2 - group, 256);
    }
#endif
}

static std::string check_turns()
{
    Mirrored<int> log(1 + 2 * TURNS);
    run_resident(take_turns, 1, 384, 0, log.upload());
    log.download();
    Mismatches mismatches;
    for (int i = 0; i < 2 * TURNS; i++)
        mismatches.compare("log", 0, i, log.host[1 + i], i / 2 * 10 + 1 - i % 2);
    return mismatches.verdict();
}

// Element i of lane l is numbered 8*l + i. The lanes give their rows' addresses in falling order.
template <bool TRANSPOSES> static __global__ void __launch_bounds__(HOPPER_THREADS(32), 1) stores(int *result)
{
#if HAS_HOPPER
    uint16_t(*rows)[8] = (uint16_t(*)[8])shared_memory;
    alignas(16) uint16_t own[8];
    for (int i = 0; i < 8; i++)
        own[i] = (uint16_t)(threadIdx.x * 8 + i);
    store_matrices<TRANSPOSES>(rows[31 - threadIdx.x], own);
    __syncwarp();
    for (int i = 0; i < 8; i++)
        result[(31 - threadIdx.x) * 8 + i] = rows[threadIdx.x][i];
#endif
}

template <bool TRANSPOSES> static std::string check_matrix_stores()
{
    Mirrored<int> result(32 * 8);
    run_resident(stores<TRANSPOSES>, 1, 32, 32 * 16, result.upload());
    result.download();
    Mismatches mismatches;
    for (int at = 0; at < 32 * 8; at++) {
        const int matrix = at / 64, row = TRANSPOSES ? at % 8 : at / 8 % 8, column = TRANSPOSES ? at / 8 % 8 : at % 8;
        mismatches.compare("rows", at / 8, at % 8, result.host[at], (row * 4 + column / 2) * 8 + matrix * 2 + column % 2);
    }
    return mismatches.verdict();
}

#ifdef __CUDACC__
static __global__ void __launch_bounds__(1, 1) stub(volatile int *)
{
}

// What the CPU has no model of: stubs and graphs.
static std::string check_first_use_in_a_graph()
{
    cudaStream_t stream;
    cudaGraph_t graph;
    require(cudaStreamCreate(&stream));
    require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    const int of_stub = resident_blocks(stub, 384, 0);
    const int of_ring = resident_blocks(ring::kernel<Fault::none>, 384, ring::SHARED_BYTES);
    CUtensorMap map;
    const bool is_described = describe_rows(&map, &map, 2, 64, 64, 64);
    require(cudaStreamEndCapture(stream, &graph));
    require(cudaGraphDestroy(graph));
    require(cudaStreamDestroy(stream));
    require(cudaGetLastError());
    if (of_stub == 0 && of_ring > 0 && is_described)
        return "";
    return format("%d blocks of a stub and %d of a kernel; described: %d", of_stub, of_ring, is_described);
}
#endif

static std::string check_resident_blocks()
{
    const int too_large = resident_blocks(take_turns, 384, 228 * 1024), too_wide = resident_blocks(take_turns, 2048, 0);
    const int first = resident_blocks(take_turns, 384, 227 * 1024),
              again = resident_blocks(take_turns, 384, 227 * 1024);
    require(cudaGetLastError());
    if (too_large == 0 && too_wide == 0 && first > 0 && again == first)
        return "";
    return format("answered %d, %d, %d and %d", too_large, too_wide, first, again);
}

static std::vector<Case> all_cases()
{
    std::vector<Case> cases = {{"resident_blocks", check_resident_blocks}};
#ifdef __CUDACC__
    cases.push_back({"first use in a graph", check_first_use_in_a_graph});
#endif
    add_tma_cases(cases);
    add_wgmma_cases(cases);
    cases.push_back({"stmatrix", check_matrix_stores<false>});
    cases.push_back({"stmatrix, transposed", check_matrix_stores<true>});
    cases.push_back({"ring", ring::check<Fault::none>});
    cases.push_back({"named barriers", check_turns});
    return cases;
}

// A GPU runs nothing more for a process after a fault, so the program starts anew: `hopper NEXT_CASE FAILED_SO_FAR`.
static void restart(const char *program, size_t next, int failed)
{
    fflush(stdout);
    execlp(program, program, std::to_string(next).c_str(), std::to_string(failed).c_str(), (char *)NULL);
}

int main(int count, char **arguments)
{
    int failed = count == 3 ? atoi(arguments[2]) : 0, major = 0;
    if (failed == 0 && (cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0) || major != 9)) {
        puts("skipped: there is no Hopper GPU");
        return 77;
    }
    const std::vector<Case> cases = all_cases();
    for (size_t i = count == 3 ? atoi(arguments[1]) : 0; i < cases.size(); i++) {
        try {
            const std::string wrong = cases[i].run();
            if (!wrong.empty())
                printf("FAIL %s: %s\n", cases[i].name.c_str(), wrong.c_str());
            failed += !wrong.empty();
        } catch (cudaError_t error) {
            printf("FAIL %s: %s\n", cases[i].name.c_str(), cudaGetErrorName(error));
            restart(arguments[0], i + 1, ++failed);
        }
    }
    printf("%d of %zu cases failed\n", failed, cases.size());
    return failed > 0;
}
