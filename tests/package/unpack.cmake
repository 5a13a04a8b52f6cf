# Makes the .tar.gz, unpacks it and moves it to PACKAGE, where the other scripts use it.
include("${CMAKE_CURRENT_LIST_DIR}/support.cmake")

run("${CMAKE_CPACK_COMMAND}" --config "${BUILD}/CPackConfig.cmake" -C "${CONFIG}" -G TGZ -B "${SCRATCH}")
file(GLOB archive "${SCRATCH}/b2cu-*.tar.gz")
file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${SCRATCH}/unpacked")
file(GLOB top "${SCRATCH}/unpacked/*")
file(RENAME "${top}" "${PACKAGE}")

run("${PACKAGE}/bin/b2cu" --cpu-flags)
expect("-I'?/[^']*/moved here/[^']*/include' .* '[^']*/moved here/[^']*/libb2cu_cpu.a'")
