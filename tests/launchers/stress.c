/* stress.c: launchers under threads, streams, graphs, failures and extreme sizes.
 *
 * The program runs the test that its argument names, or all. Some are about a launcher's first call, so on a GPU each
 * gets a process of its own.
 */
#include <pthread.h>

#include "product.h"

enum { COUNT = 1000, NUM_THREADS = 8 };

/* One takes the Hopper form where there is one, and the other never does. */
static const int64_t strides[] = {DEPTH, DEPTH + 1};

static int *new_counters(void)
{
    int *counters = device_array(COUNT * sizeof(int));
    CHECK_CUDA(cudaMemset(counters, 0, COUNT * sizeof(int)));
    CHECK_CUDA(cudaDeviceSynchronize());
    return counters;
}

static void check_and_free_counters(int *counters, int wanted)
{
    int values[COUNT];
    to_host(values, counters, sizeof values);
    for (int i = 0; i < COUNT; i++)
        REQUIRE(values[i] == wanted);
    CHECK_CUDA(cudaFree(counters));
}

static cudaStream_t new_stream(void)
{
    cudaStream_t stream = NULL;
    CHECK_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static void check_fresh_product(cudaStream_t stream, int64_t stride)
{
    Product product = new_product(stride, 2);
    CHECK_CUDA(run_product(stream, &product));
    CHECK_CUDA(cudaStreamSynchronize(stream));
    check_product(&product);
    free_product(&product);
}

typedef struct Worker {
    pthread_t thread;
    pthread_barrier_t *start;
    Product product;
    int *counters;
} Worker;

static void *work(void *data)
{
    Worker *worker = data;
    pthread_barrier_wait(worker->start);
    CHECK_CUDA(run_product(cudaStreamPerThread, &worker->product));
    for (int i = 0; i < 10; i++)
        CHECK_CUDA(increment_run(cudaStreamPerThread, worker->counters, COUNT, worker->product.seed));
    CHECK_CUDA(cudaStreamSynchronize(cudaStreamPerThread));
    return NULL;
}

/* The launcher is the first CUDA call of each thread, and all make it at once. */
static void threads(void)
{
    Worker workers[NUM_THREADS];
    pthread_barrier_t start;
    REQUIRE(pthread_barrier_init(&start, NULL, NUM_THREADS) == 0);
    for (int i = 0; i < NUM_THREADS; i++) {
        workers[i] = (Worker){.start = &start, .product = new_product(strides[i % 2], i), .counters = new_counters()};
        REQUIRE(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
    for (int i = 0; i < NUM_THREADS; i++) {
        REQUIRE(pthread_join(workers[i].thread, NULL) == 0);
        check_product(&workers[i].product);
        free_product(&workers[i].product);
        check_and_free_counters(workers[i].counters, 10 * i);
    }
    pthread_barrier_destroy(&start);
}

/* Work on a stream that ignores the default one stays in order with that stream's copies. */
static void streams(void)
{
    cudaStream_t stream = new_stream();
    int *counters = new_counters();
    for (int i = 0; i < 50; i++) {
        CHECK_CUDA(cudaMemsetAsync(counters, 0, COUNT * sizeof(int), stream));
        CHECK_CUDA(increment_run(stream, counters, COUNT, i));
        CHECK_CUDA(increment_run(stream, counters, COUNT, 1));
    }
    CHECK_CUDA(cudaStreamSynchronize(stream));
    check_and_free_counters(counters, 50);
    for (int i = 0; i < 2; i++)
        check_fresh_product(stream, strides[i]);
    CHECK_CUDA(cudaStreamDestroy(stream));
}

/* A Hopper kernel starts while the one before it is ending. Here that one negates its input or, in the later links,
 * writes the same output.
 */
static void chains(void)
{
    enum { LINKS = 6 };
    const int signs = (int)0x80008000U, words = ROWS * DEPTH / 2;
    cudaStream_t stream = new_stream();
    Product product = new_product(DEPTH, 0), other = new_product(DEPTH, 1), links[LINKS];
    for (int i = 0; i < LINKS; i++) {
        links[i] = product;
        links[i].c = device_array(sizeof(float) * ROWS * COLUMNS);
    }
    CHECK_CUDA(cudaDeviceSynchronize());
    for (int i = 0; i < LINKS; i++) {
        CHECK_CUDA(increment_run(stream, (int *)product.a, words, i % 2 ? -signs : signs));
        if (i >= LINKS / 2) {
            Product overwritten = other;
            overwritten.c = links[i].c;
            CHECK_CUDA(run_product(stream, &overwritten));
        }
        CHECK_CUDA(run_product(stream, &links[i]));
    }
    CHECK_CUDA(cudaStreamSynchronize(stream));
    for (int i = 0; i < LINKS; i++) {
        check_signed_product(&links[i], i % 2 ? 1 : -1);
        CHECK_CUDA(cudaFree(links[i].c));
    }
    free_product(&product);
    free_product(&other);
    CHECK_CUDA(cudaStreamDestroy(stream));
}

/* The launchers' first calls are captured, in the strictest mode. Nothing runs then; each replay sees new inputs. */
static void graphs(void)
{
#ifdef B2CU_CPU_RUNTIME
    puts("Skipped graphs: the CPU runtime has none.");
#else
    cudaStream_t stream = new_stream();
    Product products[] = {new_product(strides[0], 0), new_product(strides[1], 0)};
    int *counters = new_counters();
    cudaGraph_t graph = NULL;
    cudaGraphExec_t replay = NULL;
    size_t num_nodes = 0;
    CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK_CUDA(run_product(stream, &products[0]));
    CHECK_CUDA(run_product(stream, &products[1]));
    CHECK_CUDA(run_product(stream, &products[0])); /* an early start becomes an edge of the graph */
    CHECK_CUDA(increment_run(stream, counters, COUNT, 5));
    CHECK_CUDA(increment_run(stream, counters, 0, 5));
    CHECK_CUDA(cudaStreamEndCapture(stream, &graph));
    CHECK_CUDA(cudaGraphGetNodes(graph, NULL, &num_nodes));
    REQUIRE(num_nodes == 4);
    CHECK_CUDA(cudaGraphInstantiateWithFlags(&replay, graph, 0));
    for (int seed = 1; seed <= 3; seed++) {
        fill_product(&products[0], seed);
        fill_product(&products[1], seed + 1);
        CHECK_CUDA(cudaGraphLaunch(replay, stream));
        CHECK_CUDA(cudaStreamSynchronize(stream));
        check_product(&products[0]);
        check_product(&products[1]);
    }
    check_and_free_counters(counters, 15);
    free_product(&products[0]);
    free_product(&products[1]);
    CHECK_CUDA(cudaGraphExecDestroy(replay));
    CHECK_CUDA(cudaGraphDestroy(graph));
    CHECK_CUDA(cudaStreamDestroy(stream));
#endif
}

/* An error that is still pending is not the next launch's. A launcher leaves it for its owner, unless it has to ask for
 * shared memory: CUDA 13's cudaFuncSetAttribute clears the error when it succeeds.
 */
static void failures(void)
{
    for (int i = 0; i < 2; i++) {
        const dim3 too_tall = {1, 65536, 1};
        Product product = new_product(strides[i], 1);
        int *counters = new_counters();
        const cudaError_t error = matmul_launch(NULL, too_tall, (struct __half *)product.a, (struct __half *)product.b,
                                                product.c, ROWS, COLUMNS, DEPTH, product.stride);
        REQUIRE(error == cudaErrorInvalidConfiguration || error == cudaErrorInvalidValue);
        CHECK_CUDA(increment_run(NULL, counters, COUNT, 1));
        REQUIRE(cudaPeekAtLastError() == error);
        CHECK_CUDA(run_product(NULL, &product));
        const cudaError_t pending = cudaGetLastError();
        REQUIRE(pending == error || pending == cudaSuccess);
        check_product(&product);
        check_and_free_counters(counters, 1);
        free_product(&product);
    }
}

/* A reset takes back the shared memory that a kernel was allowed. */
static void reset(void)
{
    for (int i = 0; i < 4; i++) {
        check_fresh_product(NULL, strides[i / 2]);
        CHECK_CUDA(cudaDeviceReset());
    }
}

static void check_numbers(const uint8_t *numbers, int64_t first, int count)
{
    uint8_t values[COUNT];
    to_host(values, numbers + first, (size_t)count);
    for (int64_t i = first; i < first + count; i++)
        REQUIRE(values[i - first] == (uint8_t)(i + (i >> 31) * 100));
}

static void large_arrays(void)
{
    const int64_t edges[] = {INT64_C(1) << 31, INT64_C(1) << 32}, end = edges[1] + COUNT / 2;
    uint8_t *numbers = sparse_array((size_t)end);
#ifdef B2CU_CPU_RUNTIME
    for (int i = 0; i < 2; i++)
        CHECK_CUDA(number_run(NULL, numbers, edges[i] - COUNT / 2, edges[i] + COUNT / 2));
#else
    CHECK_CUDA(number_run(NULL, numbers, 0, end));
#endif
    for (int i = 0; i < 2; i++)
        check_numbers(numbers, edges[i] - COUNT / 2, COUNT);
    CHECK_CUDA(cudaFree(numbers));
    /* The last tile starts 2^31 elements into its array. */
    check_fresh_product(NULL, INT64_C(1) << 23);
    check_fresh_product(NULL, (INT64_C(1) << 23) + 1);
}

static void check_corner(int64_t x, int64_t y, int64_t z)
{
    int ids[3], *device = device_array(sizeof ids);
    CHECK_CUDA(corner_run(NULL, device, x, y, z));
    to_host(ids, device, sizeof ids);
    REQUIRE(ids[0] == x - 1 && ids[1] == y - 1 && ids[2] == z - 1);
    CHECK_CUDA(cudaFree(device));
}

/* The pointer is NULL, so a grid that is cut down to size and runs is seen too. */
static void grids(void)
{
    check_corner(1, 65535, 1);
    check_corner(1, 1, 65535);
#ifndef B2CU_CPU_RUNTIME
    check_corner(INT32_MAX, 1, 1);
#endif
    const int64_t too_large[][3] = {{INT64_C(1) << 31, 1, 1},
                                    {(INT64_C(1) << 32) + 1, 1, 1},
                                    {1, 65536, 1},
                                    {1, 1, 65536},
                                    {1, INT64_C(1) << 32, 1},
                                    {INT64_MAX, 1, 1}};
    for (size_t i = 0; i < sizeof too_large / sizeof too_large[0]; i++)
        REQUIRE(corner_run(NULL, NULL, too_large[i][0], too_large[i][1], too_large[i][2]) != cudaSuccess);
    cudaGetLastError();
    CHECK_CUDA(corner_run(NULL, NULL, 0, 1, 1));
    CHECK_CUDA(corner_run(NULL, NULL, 1, -1, 1));
    CHECK_CUDA(corner_run(NULL, NULL, INT64_MAX, 1, 0));
    CHECK_CUDA(cudaDeviceSynchronize());
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } tests[] = {{"threads", threads},
                 {"streams", streams},
                 {"chains", chains},
                 {"graphs", graphs},
                 {"failures", failures},
                 {"reset", reset},
                 {"large_arrays", large_arrays},
                 {"grids", grids}};
    int num_run = 0;
    require_device();
    for (size_t i = 0; i < sizeof tests / sizeof tests[0]; i++) {
        if (count < 2 || strcmp(arguments[1], tests[i].name) == 0) {
            tests[i].run();
            num_run++;
        }
    }
    REQUIRE(num_run > 0);
    return EXIT_SUCCESS;
}
