// clusters.cpp: on the CPU, each misuse of a cluster or of an early launch must give an error. Each kernel here is
// sound if its parameter is true.
#include "faults.h"

namespace
{
constexpr cudaError_t FAILURE = cudaErrorLaunchFailure;
constexpr int BOX_BYTES = 1024;

template <cudaLaunchAttributeID ID, Kernel KERNEL> cudaError_t launch_with(Test *test)
{
    cudaLaunchAttribute attribute = {ID, {}};
    attribute.val.clusterDim = {2, 1, 1};
    const cudaLaunchConfig_t config = {dim3(4), dim3(1), 2 * BOX_BYTES, nullptr, &attribute, 1};
    return cudaLaunchKernelEx(&config, KERNEL, test);
}

template <Kernel KERNEL> constexpr Launcher in_pairs = launch_with<cudaLaunchAttributeClusterDimension, KERNEL>;
template <Kernel KERNEL>
constexpr Launcher early = launch_with<cudaLaunchAttributeProgrammaticStreamSerialization, KERNEL>;

int partner()
{
    return blockIdx.x % 2 == 0;
}

void sync_if(bool wanted)
{
    if (wanted)
        sync_cluster();
}

template <bool STARTED, bool OUTLIVED> void read_partner(Test *test)
{
    int *own = reinterpret_cast<int *>(shared_memory), seen[4];
    *own = static_cast<int>(blockIdx.x);
    sync_if(STARTED);
    load16_from_block(seen, own, partner());
    EXPECT(seen[0] == static_cast<int>(blockIdx.x ^ 1));
    sync_if(OUTLIVED);
}

template <bool SOUND> void change_what_partner_reads(Test *test)
{
    read_partner<true, SOUND>(test);
    shared_memory[0] = 77;
    sync_cluster();
}

void wait_for_a_partner_that_never_arrives(Test *)
{
    uint64_t *barrier = reinterpret_cast<uint64_t *>(shared_memory);
    mbarrier_init(barrier, 1);
    sync_cluster();
    mbarrier_wait(barrier, 0);
}

enum class Multicast { sound, before_set_up, before_release };

// The second block of a pair fills a box for both, twice. Both read it after each filling.
template <Multicast WAY> void fill_for_both(Test *test)
{
    CUtensorMap map = {};
    EXPECT(describe_rows(&map, test->memory, 4, 32, 8, 32));
    uint64_t *filled = reinterpret_cast<uint64_t *>(shared_memory + BOX_BYTES), *emptied = filled + 1;
    const bool sends = blockIdx.x % 2;
    mbarrier_init(filled, 1);
    mbarrier_init(emptied, 1);
    sync_if(WAY != Multicast::before_set_up);
    for (int lap = 0; lap < 2; lap++) {
        if (sends && lap > 0 && WAY != Multicast::before_release)
            mbarrier_wait(emptied, 0);
        mbarrier_expect_bytes(filled, BOX_BYTES);
        if (sends)
            tma_multicast(shared_memory, &map, 0, 0, filled);
        mbarrier_arrive(filled);
        mbarrier_wait(filled, lap);
        EXPECT(shared_memory[5] == 0);
        fence_async_proxy();
        if (!sends && lap == 0)
            mbarrier_arrive_at_block(emptied, partner());
    }
    sync_cluster();
}

template <bool SOUND> void read_global_memory(Test *test)
{
    alignas(16) int seen[4];
    if (SOUND)
        wait_for_earlier_kernels();
    copy16_async(shared_memory, test->memory, 16);
    async_commit();
    async_wait<0>();
    copy16(seen, shared_memory);
    wait_for_earlier_kernels();
    EXPECT(seen[0] == 0);
}
} // namespace

int main()
{
    CHECK(passes(in_pairs<read_partner<true, true>>));
    CHECK(fails(FAILURE, "may not have started", in_pairs<read_partner<false, true>>));
    CHECK(fails(FAILURE, "ended", in_pairs<read_partner<true, false>>));
    CHECK(passes(in_pairs<change_what_partner_reads<true>>));
    CHECK(fails(FAILURE, "changed bytes that the cluster used", in_pairs<change_what_partner_reads<false>>));
    CHECK(fails(cudaErrorLaunchTimeout, "deadlock", in_pairs<wait_for_a_partner_that_never_arrives>));
    CHECK(passes(in_pairs<fill_for_both<Multicast::sound>>));
    CHECK(fails(FAILURE, "may not have started", in_pairs<fill_for_both<Multicast::before_set_up>>));
    CHECK(fails(FAILURE, "in the other block", in_pairs<fill_for_both<Multicast::before_release>>));
    CHECK(passes(early<read_global_memory<true>>));
    CHECK(fails(FAILURE, "must first call wait_for_earlier_kernels", early<read_global_memory<false>>));
    return failed > 0;
}
