# A kernel with portable and Hopper variants compiles for every architecture. toolkit.sh alone takes all the kernels.
include("${CMAKE_CURRENT_LIST_DIR}/support.cmake")

run(sh "${here}/toolkit.sh" "${B2CU}" "${NVCC}" "${here}/../kernels/attention.blk")
expect(": 75 80 .* ok: ")
