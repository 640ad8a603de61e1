# The linker does not notice a header that is included against the order of the layers, so the build looks for one.

if(NOT CMAKE_SCRIPT_MODE_FILE)
    # may_include(TARGET PREFIX... [FOLDER_ORDER SUBFOLDER...])
    # Fails the target's build if a file in the current folder includes a project header that starts with no PREFIX.
    # With FOLDER_ORDER, a file may also include from its own subfolder, and from the subfolders that are listed earlier.
    function(may_include target)
        cmake_parse_arguments(PARSE_ARGV 1 arg "" "" FOLDER_ORDER)
        list(JOIN arg_UNPARSED_ARGUMENTS "," prefixes)
        list(JOIN arg_FOLDER_ORDER "," order)
        file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
        add_custom_command(TARGET ${target} PRE_LINK VERBATIM COMMAND ${CMAKE_COMMAND}
            -DFOLDER=${folder} -DPREFIXES=${prefixes} -DORDER=${order} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        )
    endfunction()
    return()
endif()

cmake_minimum_required(VERSION 3.25)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
string(REPLACE "," ";" prefixes "${PREFIXES}")
string(REPLACE "," ";" order "${ORDER}")

# Checks the files below `folder` against the current `prefixes`.
function(check_folder folder)
    file(GLOB_RECURSE files RELATIVE ${root} ${root}/${folder}/*.cpp ${root}/${folder}/*.h)
    list(JOIN prefixes "|" allowed)
    foreach(file IN LISTS files)
        file(STRINGS ${root}/${file} includes REGEX "^#include \"")
        list(FILTER includes EXCLUDE REGEX "\"(${allowed})")
        if(includes)
            message(SEND_ERROR "${file} has ${includes}, but may only include ${allowed}. See docs/architecture.md.")
        endif()
    endforeach()
endfunction()

if(NOT order)
    check_folder(${FOLDER})
    return()
endif()

file(GLOB_RECURSE unordered RELATIVE ${root} ${root}/${FOLDER}/*.cpp ${root}/${FOLDER}/*.h)
foreach(subfolder IN LISTS order)
    list(APPEND prefixes ${FOLDER}/${subfolder}/)
    check_folder(${FOLDER}/${subfolder})
    list(FILTER unordered EXCLUDE REGEX "^${FOLDER}/${subfolder}/")
endforeach()
if(unordered)
    message(SEND_ERROR "${unordered} must be in a folder that FOLDER_ORDER lists in ${FOLDER}/CMakeLists.txt.")
endif()
