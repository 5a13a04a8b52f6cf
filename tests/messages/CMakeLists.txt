set(transcript sh transcript.sh $<TARGET_FILE:b2cu>)
add_test(NAME messages COMMAND sh -c [["$@" | diff -u mistakes.err -]] sh ${transcript}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")

add_custom_target(message_goldens ${transcript} > mistakes.err WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
add_dependencies(message_goldens b2cu)
add_dependencies(goldens message_goldens)
