# Read by find_package(b2cu): defines the targets b2cu::b2cu and b2cu::cpu, and add_block_kernel().
include("${CMAKE_CURRENT_LIST_DIR}/b2cuTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AddBlockKernel.cmake")
