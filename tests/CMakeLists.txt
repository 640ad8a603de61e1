find_package(Qt6 REQUIRED COMPONENTS Test)
find_package(ZLIB REQUIRED)

set(KERNLANE_CORPUS ${PROJECT_SOURCE_DIR}/../shared/corpus CACHE PATH
    "Real public traces with their expected figures. Their tests are skipped if it is not there."
)

# A file foo_bar_test.cpp registers one test class, which CTest runs as foo_bar.
file(GLOB test_files CONFIGURE_DEPENDS model/*_test.cpp parsers/*_test.cpp)
file(GLOB support_files CONFIGURE_DEPENDS support/*.cpp)
if(KERNLANE_WINDOW)
    file(GLOB window_tests CONFIGURE_DEPENDS app/*_test.cpp corpus/*_test.cpp views/*_test.cpp)
    list(APPEND test_files ${window_tests})
else()
    list(FILTER support_files EXCLUDE REGEX window_driver)
endif()

# One program for all of them: each further one would link all of kernlane again.
add_executable(kernlane-tests ${support_files} ${test_files})
target_include_directories(kernlane-tests SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
set_target_properties(kernlane-tests PROPERTIES AUTOMOC ON)
# Tests wait on the code that they call, not on their own, and unoptimised they compile in half the time.
target_compile_options(kernlane-tests PRIVATE -O0)
target_compile_definitions(kernlane-tests PRIVATE
    KERNLANE_CORPUS="${KERNLANE_CORPUS}"
    KERNLANE_PROGRAM="$<TARGET_FILE:kernlane>"
    KERNLANE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
)
target_precompile_headers(kernlane-tests PRIVATE <QtCore> <QTest> <nlohmann/json.hpp>)
target_link_libraries(kernlane-tests PRIVATE
    kernlane_cli Qt6::Test LibArchive::LibArchive nlohmann_json::nlohmann_json PkgConfig::zstd ZLIB::ZLIB
)
if(KERNLANE_WINDOW)
    target_compile_definitions(kernlane-tests PRIVATE KERNLANE_WINDOW)
    target_precompile_headers(kernlane-tests PRIVATE <QtWidgets>)
    target_link_libraries(kernlane-tests PRIVATE kernlane_gui)
endif()
add_dependencies(kernlane-tests kernlane)

foreach(file IN LISTS test_files)
    string(REGEX REPLACE ".*/(.*)_test.cpp" "\\1" name ${file})
    add_test(NAME ${name} COMMAND kernlane-tests ${name})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

add_subdirectory(fuzz)
