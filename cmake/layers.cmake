# Linking does not notice a header that is included against the direction of the layers, so the build looks for them.

if(NOT CMAKE_SCRIPT_MODE_FILE)
    # The build of `target` fails if a file in its folder includes one of ours that starts with none of the prefixes.
    function(may_include target)
        list(JOIN ARGN "," prefixes)
        add_custom_command(TARGET ${target} PRE_LINK VERBATIM COMMAND ${CMAKE_COMMAND}
            -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DPREFIXES=${prefixes} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        )
    endfunction()
    return()
endif()

string(REPLACE "," "|" allowed ${PREFIXES})
file(GLOB_RECURSE files ${FOLDER}/*.cpp ${FOLDER}/*.h)
foreach(file IN LISTS files)
    file(STRINGS ${file} includes REGEX "^#include \"")
    list(FILTER includes EXCLUDE REGEX "\"(${allowed})")
    if(includes)
        message(SEND_ERROR "${file} has ${includes}, but may only include ${PREFIXES}. See docs/architecture.md.")
    endif()
endforeach()
