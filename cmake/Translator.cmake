# Finds a translator that runs on the build machine, which b2cu::b2cu does not when it is cross-compiled.
set(B2CU_EXECUTABLE "" CACHE FILEPATH "A b2cu for the build machine, to use in place of b2cu::b2cu")

# Adds the target b2cu_host, which builds b2cu's sources a second time with the build machine's compilers.
function(_b2cu_add_host_build source binary)
    include(ExternalProject)
    # These variables describe the machine that the outer build is for.
    set(clean_cmake "${CMAKE_COMMAND}" -E env)
    foreach(variable IN ITEMS CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE)
        list(APPEND clean_cmake --unset=${variable})
    endforeach()
    list(APPEND clean_cmake "${CMAKE_COMMAND}")
    string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
    ExternalProject_Add(b2cu_host
        PREFIX "${binary}/steps" SOURCE_DIR "${source}" BINARY_DIR "${binary}"
        CONFIGURE_COMMAND ${clean_cmake} -S "${source}" -B "${binary}" -G "${generator}"
            "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" -DB2CU_BUILD_TESTS=OFF -DB2CU_BUILD_EXAMPLES=OFF
            -DB2CU_INSTALL=OFF
        BUILD_COMMAND ${clean_cmake} --build "${binary}" --target b2cu
        BUILD_BYPRODUCTS "${binary}/b2cu" BUILD_ALWAYS ON INSTALL_COMMAND "" EXCLUDE_FROM_ALL ON)
endfunction()

# Sets `command` and `dependencies` for add_custom_command(), and `path` to the program if it is there already.
function(_b2cu_find_translator command dependencies path)
    get_target_property(is_imported b2cu::b2cu IMPORTED)
    set(${path} "" PARENT_SCOPE)
    set(program b2cu::b2cu)
    set(targets "")
    if(B2CU_EXECUTABLE)
        set(program "${B2CU_EXECUTABLE}")
        set(${path} "${program}" PARENT_SCOPE)
    elseif(is_imported)
        get_target_property(location b2cu::b2cu LOCATION)
        set(${path} "${location}" PARENT_SCOPE)
    elseif(CMAKE_CROSSCOMPILING)
        get_target_property(source b2cu::b2cu SOURCE_DIR)
        get_target_property(binary b2cu::b2cu BINARY_DIR)
        if(NOT TARGET b2cu_host)
            _b2cu_add_host_build("${source}" "${binary}/host")
        endif()
        set(program "${binary}/host/b2cu")
        set(targets b2cu_host)
    endif()
    set(${command} "${program}" PARENT_SCOPE)
    set(${dependencies} ${targets} "${program}" PARENT_SCOPE)
endfunction()
