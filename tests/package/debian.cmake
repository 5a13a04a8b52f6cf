# Makes the .deb, and builds the smallest project with its contents. Installing it is left to whoever owns the machine.
include("${CMAKE_CURRENT_LIST_DIR}/support.cmake")
find_program(shlibdeps dpkg-shlibdeps)
skip_unless(shlibdeps "there is no dpkg-shlibdeps")

run("${CMAKE_CPACK_COMMAND}" --config "${BUILD}/CPackConfig.cmake" -C "${CONFIG}" -G DEB -B "${SCRATCH}")
file(GLOB package "${SCRATCH}/b2cu_*.deb")
run(dpkg-deb --field "${package}" Depends)
expect("libc6")
run(dpkg-deb --extract "${package}" "${SCRATCH}/root")

copy_first_project()
configure("-DCMAKE_PREFIX_PATH=${SCRATCH}/root/usr")
build()
run_first_project()
