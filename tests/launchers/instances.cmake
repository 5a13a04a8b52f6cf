# cmake -DB2CU=<translator> -DSCRATCH=<folder> -P instances.cmake
#
# What the options of an instance make of a kernel's C functions, and what they refuse.
cmake_minimum_required(VERSION 3.25)

# The status must be `wanted`, and the header or the diagnostics must match the pattern.
function(expect text wanted pattern)
    file(WRITE "${SCRATCH}/case.blk" "${text}")
    execute_process(COMMAND "${B2CU}" case.blk -o case.cu --header - WORKING_DIRECTORY "${SCRATCH}"
        RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if(NOT status EQUAL wanted OR NOT output MATCHES "${pattern}")
        message(FATAL_ERROR "Expected status ${wanted} and '${pattern}' for\n${text}\nbut got ${status}:\n${output}")
    endif()
endfunction()

function(expect_signature signature pattern)
    expect("# b2cu: --signature '${signature}'
@triton.jit
def scale(x_ptr, n, factor, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    tl.store(x_ptr + i, tl.load(x_ptr + i) * factor, mask=i < n)
" 0 "${pattern}")
endfunction()

expect_signature("*fp32:16, i32:16, fp32, 64" "float \\*x_ptr, int n, float factor\\)")
expect_signature("*bf16,i64,fp64,64" "struct __nv_bfloat16 \\*x_ptr, int64_t n, double factor\\)")
expect_signature("*fp16, i32:1, 0.5, 64" "scale_n 1\n#define scale_factor 0.5\n.*struct __half \\*x_ptr\\)")
expect_signature("*i8, u32, -3, 64" "scale_factor -3\n.*int8_t \\*x_ptr, uint32_t n\\)")
expect_signature("*fp32, 7, 1e-5, 64" "scale_n 7\n#define scale_factor 1e-05\n")

function(expect_tuned options tuner body wanted pattern)
    expect("# b2cu: ${options}
@triton.autotune(${tuner})
@triton.jit
def kernel(z_ptr, extra, BLOCK: tl.constexpr):
    tl.store(z_ptr + tl.arange(0, BLOCK), 1.0)
    ${body}
" ${wanted} "${pattern}")
endfunction()

set(two "[triton.Config({'BLOCK': 16}), triton.Config({'BLOCK': 32})]")
set(tune "--autotune --grid 1")
set(use "tl.store(extra, 2.0)")
expect_tuned("${tune}" "${two}" "${use}" 0 "kernel_tune\\(cudaStream_t stream, int \\*config, float \\*z_ptr, ")
expect_tuned("${tune} --num-warps 2" "${two}" "${use}" 0 "1: BLOCK = 32, num_warps = 2, num_stages = 3;")
expect_tuned(--autotune "${two}" "${use}" 1 "case.blk:4:5: error: --autotune needs --grid")
expect_tuned("${tune}" "[]" "${use}" 1 "error: --autotune finds no configs")
expect_tuned("${tune}" "load_configs()" "${use}" 1 "error: --autotune finds no configs.*load_configs")
expect_tuned("${tune}" "${two} * 129" "${use}" 1 "error: --autotune builds at most 256 configs")
expect_tuned("${tune}" "${two}, prune_configs_by={}" "${use}" 0 "warning: prune_configs_by is host code")
expect_tuned("${tune}" "${two}" "if BLOCK > 16: ${use}" 1 "'extra' is i32 under config 0, but \\*fp32 under config 1")
expect_tuned("${tune} -T extra=*fp32" "${two}" "if BLOCK > 16: ${use}" 0 "int config, float \\*z_ptr, float \\*extra")
expect_tuned("${tune}" "[triton.Config({'BLOCK': 16}), triton.Config({'BLOCK': 32, 'extra': 4})]"
    "tl.store(z_ptr + extra, 2.0)" 1 "config 1 fixes 'extra', but config 0 does not")
expect_tuned("${tune}" "${two}" "tl.static_assert(BLOCK > 32)" 1 "error: static assertion failed")
expect_tuned("${tune}\n# b2cu: --name kernel_config_1" "${two}" "${use}" 1 "two instances named 'kernel_config_1'")

# The default is the first config that fits some GPU. If none does, the error is the first one's.
set(dot "i, k = tl.arange(0, 16), tl.arange(0, BLOCK)
    a, b = tl.load(extra + i[:, None] * BLOCK + k[None, :]), tl.load(extra + k[:, None] * 16 + i[None, :])
    tl.store(z_ptr + i[:, None] * 16 + i[None, :], tl.dot(a, b))")
set(sizes "[triton.Config({'BLOCK': size}) for size in (4096, 8192, SIZE)]")
string(REPLACE SIZE 64 fitting "${sizes}")
string(REPLACE SIZE 16384 too_large "${sizes}")
expect_tuned("--grid 1" "${fitting}" "${dot}" 0 "^// Generated.*kernel_BLOCK 64\n")
expect_tuned("--config 0" "${fitting}" "${dot}" 1 "needs 512 KiB of shared memory")
expect_tuned("--grid 1" "${too_large}" "${dot}" 1 "needs 512 KiB of shared memory")

# The header and the description state the amounts of shared memory that the launcher tests and asks for.
execute_process(COMMAND "${B2CU}" "${CMAKE_CURRENT_LIST_DIR}/stress.blk" -k matmul --emit json
    OUTPUT_VARIABLE description COMMAND_ERROR_IS_FATAL ANY)
string(JSON least GET "${description}" instances 0 least_shared_bytes)
string(JSON most GET "${description}" instances 0 shared_bytes)
file(READ "${CMAKE_CURRENT_LIST_DIR}/stress.blk" stress)
expect("${stress}" 0 "needs 128 threads and ${least} bytes of shared memory, and takes up to ${most}\\.")
file(READ "${SCRATCH}/case.cu" code)
if(NOT code MATCHES "dim3\\(128\\), ${most}, stream.*fit_shared_memory\\(&config, kernel, ${least}\\)")
    message(FATAL_ERROR "The launcher of matmul does not fit ${most} bytes down to ${least}.")
endif()

expect("# b2cu: --autotune --grid 1\n@triton.jit\ndef plain(z_ptr):\n    tl.store(z_ptr, 1.0)\n" 0
    "warning: --autotune is ignored, because 'plain' is not under triton.autotune")
expect("# b2cu: --autotune --grid 1
@triton.autotune([triton.Config({'tune': 1, 'run_config': 2})])
@triton.jit
def kernel(z_ptr, tune: tl.constexpr, run_config: tl.constexpr):
    tl.store(z_ptr, tune + run_config)
" 0 "#define kernel_tune_ 1\n#define kernel_run_config_ 2\n")
