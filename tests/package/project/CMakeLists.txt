cmake_minimum_required(VERSION 3.25)
project(app LANGUAGES C CXX)

find_package(b2cu REQUIRED)
if(B2CU_DEVICE STREQUAL "CUDA")
    enable_language(CUDA)
endif()

add_block_kernel(fill_kernels fill.blk
    KERNEL fill NAME fill_integers DEFINES BLOCK=64 UNITS=1 TYPES n=i64 DTYPE i32 GRID "cdiv(n, BLOCK)"
    NUM_WARPS 2 NUM_STAGES 1 INCLUDE_DIRECTORIES library OPTIONS --plain)
add_executable(app app.c)
target_link_libraries(app PRIVATE fill_kernels)
