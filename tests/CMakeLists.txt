find_package(Qt6 REQUIRED COMPONENTS Test)
find_package(ZLIB REQUIRED)

set(KERNLANE_CORPUS ${PROJECT_SOURCE_DIR}/../shared/corpus CACHE PATH
    "Real public traces with their expected figures. Their tests are skipped if it is not there."
)

set(KERNLANE_TEST_FILTER . CACHE STRING "Only the test files whose path below tests/ matches this regex are built.")
set(KERNLANE_WIDGET_TEST_FILTER . CACHE STRING "A further regex for the test files that need widgets.")

# A file foo_bar_test.cpp registers one test class, which CTest runs as foo_bar.
file(GLOB_RECURSE test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
file(GLOB support_files CONFIGURE_DEPENDS support/*.cpp)
list(FILTER test_files INCLUDE REGEX ${KERNLANE_TEST_FILTER})

# Only the tests in these folders may use widgets.
set(widget_folders "^(views|window)/")
set(widget_tests ${test_files})
list(FILTER widget_tests INCLUDE REGEX ${widget_folders})
list(FILTER test_files EXCLUDE REGEX ${widget_folders})
if(KERNLANE_WINDOW)
    list(FILTER widget_tests INCLUDE REGEX ${KERNLANE_WIDGET_TEST_FILTER})
    list(APPEND test_files ${widget_tests})
else()
    # The tests in program/ use no widgets themselves, but they start the program's window.
    list(FILTER test_files EXCLUDE REGEX ^program/)
    list(FILTER support_files EXCLUDE REGEX window_driver)
endif()

# All test classes share one program, because each further program would link all of kernlane again.
add_executable(kernlane-tests ${support_files} ${test_files})
target_include_directories(kernlane-tests SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
set_target_properties(kernlane-tests PROPERTIES AUTOMOC ON)
# A test spends its time in the code that it calls, so optimising the test itself would only double its compile time.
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
if(program/manual_test.cpp IN_LIST test_files)
    add_dependencies(kernlane-tests man-page-and-completions)
endif()

if(CMAKE_CXX_FLAGS MATCHES -fsanitize=)
    target_compile_definitions(kernlane-tests PRIVATE KERNLANE_SANITIZED)
endif()

# By default a sanitizer exits with 1, which a test of the gate would take for the program's own exit code.
# Qt Test forks a debugger after an abort, and that fork deadlocks while LeakSanitizer reports.
set(sanitizer_options
    QTEST_DISABLE_STACK_DUMP=1
    ASAN_OPTIONS=abort_on_error=1
    UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1
    LSAN_OPTIONS=print_suppressions=0:suppressions='${CMAKE_CURRENT_SOURCE_DIR}/leak_suppressions.txt'
)
foreach(file IN LISTS test_files)
    string(REGEX REPLACE ".*/(.*)_test.cpp" "\\1" name ${file})
    add_test(NAME ${name} COMMAND kernlane-tests ${name})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT "${sanitizer_options}")
endforeach()

add_subdirectory(fuzz)
