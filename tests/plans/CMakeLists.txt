foreach(case IN ITEMS fits_named_gpu fits_two_gpus too_large_for_named_gpu spare_function consumers_have_room gathers_leave_room orders_share_text sixteen_warps warps_grow
        warps_grow_without_dot warps_suit_the_work tf32_reaches_wgmma odd_strides_are_gathered tf32_is_masked
        sums_keep_their_registers edge_tiles_come_in_batches unpacked_tile_is_written_by_vectors)
    add_test(NAME plans/${case}
        COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/cases.sh" $<TARGET_FILE:b2cu> ${case}
            "${CMAKE_CURRENT_BINARY_DIR}/${case}")
endforeach()
foreach(case IN ITEMS matmul attention keeps_promise fits_every_gpu follows_requirements odd_loops interface mistakes
        single_launch)
    add_test(NAME plans/free/${case}
        COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/free.sh" $<TARGET_FILE:b2cu> ${case}
            "${CMAKE_CURRENT_BINARY_DIR}/free_${case}")
endforeach()
