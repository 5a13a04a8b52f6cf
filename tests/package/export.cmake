# Installs and exports a kernel library, and uses it from a second project once the first one's build is gone.
include("${CMAKE_CURRENT_LIST_DIR}/support.cmake")

copy_project(layered)
configure()
build(--target app)
run("${CMAKE_COMMAND}" --install "${binary}" --prefix "${SCRATCH}/installed")
file(REMOVE_RECURSE "${source}" "${binary}")

set(source "${here}/consumer")
configure("-Dlayered_ROOT=${SCRATCH}/installed")
build()
if(DEVICE STREQUAL "CPU")
    run("${binary}/app")
    expect("^111 $")
endif()
