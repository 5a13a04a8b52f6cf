# cmake -DB2CU=<translator> -DSCRATCH=<folder> -P choices.cmake
#
# Which cases the options make, and what they refuse.
cmake_minimum_required(VERSION 3.25)
set(SCRATCH "${SCRATCH}/choices")

set(kernel "@triton.jit
def k(x_ptr, n, m, stride, B: tl.constexpr):
    tl.static_assert(B != 3)
    i = tl.arange(0, 128)
    tl.store(x_ptr + i * stride + m, tl.load(x_ptr + i * stride, mask=i < n) + B, mask=i < n)
")

function(translate text)
    file(WRITE "${SCRATCH}/case.blk" "${text}")
    execute_process(COMMAND "${B2CU}" case.blk ${ARGN} WORKING_DIRECTORY "${SCRATCH}"
        RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE errors)
    return(PROPAGATE status output errors)
endfunction()

# The status must be `wanted`, and the diagnostics, the header or the code must match the pattern.
function(expect_of text wanted pattern)
    translate("${text}" -o case.cu --header - ${ARGN})
    if(status EQUAL 0)
        file(READ "${SCRATCH}/case.cu" code)
    endif()
    if(NOT status EQUAL wanted OR NOT "${errors}${output}${code}" MATCHES "${pattern}")
        message(SEND_ERROR "Expected ${wanted} and '${pattern}' for\n${text}\nbut got ${status}:\n${errors}${output}")
    endif()
endfunction()

function(expect options wanted pattern)
    expect_of("# b2cu: ${options}\n${kernel}" ${wanted} "${pattern}" ${ARGN})
endfunction()

# The cases must have these values of B, in this order.
function(expect_values options wanted)
    translate("# b2cu: ${options}\n${kernel}" --plain --emit json)
    if(NOT status EQUAL 0)
        message(FATAL_ERROR "${options} is refused:\n${errors}")
    endif()
    string(JSON count LENGTH "${output}" instances 0 cases)
    foreach(number RANGE 1 ${count})
        math(EXPR index "${number} - 1")
        string(JSON value GET "${output}" instances 0 cases ${index} constants B)
        list(APPEND values ${value})
    endforeach()
    if(NOT values STREQUAL wanted)
        message(SEND_ERROR "${options} gives ${values}, not ${wanted}.")
    endif()
endfunction()

expect_values("-D 'B=next_power_of_2(n)' --require 'n <= 9'" "0;1;2;4;8;16")
expect_values("-D 'B=next_power_of_2(n)' --require '4 < n < 17'" "8;16")
expect_values("-D 'B=max(64, next_power_of_2(n))' --require 'B <= 256'" "64;128;256")
expect_values("-D 'B=min(next_power_of_2(n), 4)' --require 'n > 0'" "1;2;4")
expect_values("-D 'B=2 * next_power_of_2(n * m)' --require '2 <= n * m <= 8'" "4;8;16")
expect_values("-D 'B=next_power_of_2(cdiv(n, 100))' --require '1 <= n <= m and m <= 400'" "1;2;4")
expect_values("-D 'B=64 if n < 1000 else 512'" "64;512")
expect_values("-D 'B=64 if n < 1000 else 512' --require 'n >= 1000'" "512")
expect_values("-D B=n --require 'n in (64, 80, 8192)'" "64;80;8192")
expect_values("-D B=n --require 'n % 16 == 0 and 0 < n <= 50'" "16;32;48")
expect_values("-D 'B=n % 4 * 16'" "0;16;32;48")
expect_values("-D 'B=1 << n' --require '0 <= n < 3'" "1;2;4")
expect_values("-D 'B=math.ceil(n / 10)' --require '31 <= n <= 50'" "4;5")
expect_values("-D 'B=n % 2 == 0'" "OFF;ON")
expect_values("-D 'B=max(n > 1, m > 1)'" "OFF;ON")
expect_values("-D 'B=W + V' -D 'W=next_power_of_2(n)' -D 'V=100 if n > 2 else 0' --require '1 <= n <= 8'" "1;2;104;108")
expect_values("--choose B=1,2,4 --require 'B != 2'" "1;4")
expect_values("--choose m=1,2 -D 'B=8 * m'" "8;16")
expect_values("--arg size=u8 -D 'B=size // 100'" "0;1;2")
expect_values("--choose dtype=fp16,fp32 -D B=dtype.primitive_bitwidth" "16;32")

expect("-D 'B=next_power_of_2(n)'" 1 "too many values.*--require \"1 <= n <= 64\"")
expect("-D 'B=n / 2' --require '0 <= n <= 4'" 1 "'B' is a float")
expect("-D B=n --require '2 <= n <= 4'" 0 "warning: the case B = 3 of 'k' is left out: static assertion")
expect("--choose B=2,3" 1 "error: static assertion failed.*this is the case B = 3")
expect("-D B=n --require '1 <= n <= 600'" 1 "make 600 combinations, and at most 512")
set(ten 0,1,2,3,4,5,6,7,8,9)
expect("--choose B=${ten} --choose n=${ten} --choose m=${ten} --choose stride=${ten}" 1 "make 10000 combinations")
expect("--choose B=1,1" 1 "lists 1 twice")
expect("--choose B=0,True" 1 "mixes booleans and integers")
expect("--choose B=0.5,2" 1 "cannot pass the constant 0.5")
expect("--choose C=1,2 -D B=1" 1 "--choose C matches no parameter")
expect("--choose B=1,2 -D B=1" 1 "has both -D and --choose")
expect("--choose dtype=fp16,fp17 -D B=1" 1 "'fp17' is not an element type")
expect("--choose n=None -T n=i32 -D B=1" 1 "error: ")
expect("-D B=m -D m=B" 1 "form a circle")
expect("-D B=1 --arg n=i32" 1 "--arg n names what is a parameter already")
expect("-D B=1 --require 'n > 4' --require 'n < 2'" 1 "no arguments can meet")
expect("-D B=1 --require 'size > 4'" 1 "'size' is not defined")
expect("--require 'n <= B'" 1 "needs a value for 'B'")
expect("--choose B=1,2" 0 "#define k_B 4\n.*int stride\\)" -D B=4)
expect("-D B=1 \\" 1 "goes on, but no comment follows")

# What is required is not tested again for a variant, and the signature stays.
expect("-D B=1 -T 'x_ptr=*fp32:16' --require 'stride == 1 and n % 16 == 0 and m % 16 == 0'" 0
    "int n, int m, int stride\\).*launch_early\\(config, k_kernel, ")
set(even "@triton.heuristics({'B': lambda a: a['n'] % 8 == 0})\n${kernel}")
expect_of("# b2cu: --require 'n % 16 == 0'\n${even}" 0 "cudaLaunchKernelEx\\(&config, k_kernel, " --plain)
set(sized "@triton.heuristics({'B': lambda a: triton.next_power_of_2(a['n'])})\n${kernel}")
expect_of("${sized}" 1 "needs a value for 'B'")
expect_of("# b2cu: --require '3 <= n <= 8'\n${sized}" 0 "k_B_4_launch.*k_B_8_launch")

# A module-level name keeps its meaning, unless a requirement shows that the parameter is meant.
expect_of("n = 4\n# b2cu: -D B=n\n${kernel}" 0 "warning: here 'n' is the module-level name.*#define k_B 4\n")
expect_of("n = 4\n# b2cu: -D B=n --require '5 <= n <= 6'\n${kernel}" 0 "k_B_5_launch.*k_B_6_launch")
expect_of("G = 1\nH = G * 111\n# b2cu: -D G=n --require '5 <= n <= 6'\n@triton.jit\ndef k(z, n):\n    tl.store(z + n, H)\n" 0
    "555.*666")

set(composite "@triton.jit\ndef k(z, t):\n    tl.store(z + t[0], t[1])\n")
expect_of("${composite}" 1 "if 't' is a tuple.*-T 't=\\(i32,i32\\)'")
expect_of("# b2cu: --signature '*fp32, (i64, fp16)'\n${composite}" 0 "float \\*z, int64_t t_0, float t_1\\)")
expect_of("# b2cu: -T 't=(i32,'\n${composite}" 1 "-T needs NAME=TYPE")
expect_of("@triton.jit\ndef k(d):\n    d.store([0], d.load([8]))\n" 1 "if 'd' is a tensor descriptor")

file(WRITE "${SCRATCH}/first.py" "# b2cu: --name own -D B=7\n${kernel}LIMIT = 2\n")
file(WRITE "${SCRATCH}/second.py" "@triton.jit\ndef k(z):\n    tl.store(z, 1.0)\n")
expect_of("# b2cu: --name a -D B=LIMIT\n# b2cu: --name b \\\n#   -D B=4\nfrom first import k, LIMIT
from second import (\n    # b2cu: --name c\n    k,\n)\n" 0 "a_B 2\n.*b_B 4\n.*c_launch\\(cudaStream_t stream, dim3 grid, float \\*z\\)")
expect_of("# b2cu: -D B=1\nfrom first import k as renamed\n" 0 "renamed_launch")
expect_of("# b2cu: -D B=1\nfrom first import LIMIT\n" 1 "'LIMIT' is not a jit function")
expect_of("# b2cu: -D B=1\nfrom first import *\n" 1 "not clear which kernel")
expect_of("# b2cu: -D B=1\nfrom third import k\n" 1 "the kernel 'k' cannot be imported.*-I")

expect_of("@tl.core._aggregate\nclass Pair:\n    z: tl.tensor\n    @triton.jit\n    def put(self):\n        tl.store(self.z, 1.0)
@triton.jit\ndef k(z):\n    tl.store(z, 1.0)\n" 0 "k_launch")
