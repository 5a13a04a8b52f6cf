# The parser by itself: each .blk here is parsed, and its tree compared with the .tree beside it.
add_executable(print_tree print_tree.c)
target_link_libraries(print_tree PRIVATE b2cu_translator)

foreach(name IN ITEMS expressions statements fragment errors)
    add_test(NAME syntax.${name}
        COMMAND sh -c [["$1" "$2.blk" | diff -u "$2.tree" -]] sh
            $<TARGET_FILE:print_tree> "${CMAKE_CURRENT_SOURCE_DIR}/${name}")
endforeach()
add_test(NAME syntax.nesting COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/nesting.sh" $<TARGET_FILE:print_tree>)
