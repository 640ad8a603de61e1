find_package(Qt6 REQUIRED COMPONENTS Test)
find_package(ZLIB REQUIRED)

set(KERNLANE_CORPUS ${PROJECT_SOURCE_DIR}/../shared/corpus CACHE PATH
    "Real public traces with their expected figures. Their tests are skipped if it is not there."
)

# A file foo_bar_test.cpp registers one test class, which CTest runs as foo_bar.
set(test_files
    app/command_line_test.cpp
    app/compare_test.cpp
    app/every_format_test.cpp
    app/explain_test.cpp
    app/export_test.cpp
    app/json_export_test.cpp
    app/llo_test.cpp
    app/many_ranks_test.cpp
    app/menu_commands_test.cpp
    app/navigation_test.cpp
    app/ops_test.cpp
    app/runs_test.cpp
    app/shape_compare_test.cpp
    app/sql_test.cpp
    app/steps_test.cpp
    app/table_tools_test.cpp
    app/timeline_page_test.cpp
    app/window_test.cpp
    app/workspace_test.cpp
    corpus/ascend_corpus_test.cpp
    corpus/chrome_corpus_test.cpp
    corpus/export_corpus_test.cpp
    corpus/nsys_corpus_test.cpp
    corpus/rocprof_corpus_test.cpp
    corpus/traps_corpus_test.cpp
    corpus/triton_corpus_test.cpp
    corpus/ttmetal_corpus_test.cpp
    corpus/ttxla_corpus_test.cpp
    corpus/window_corpus_test.cpp
    corpus/xspace_corpus_test.cpp
    model/numbers_test.cpp
    model/scope_test.cpp
    model/storage_test.cpp
    model/table_test.cpp
    model/verdict_test.cpp
    parsers/ascend_test.cpp
    parsers/chrome_test.cpp
    parsers/containers_test.cpp
    parsers/csv_test.cpp
    parsers/damage_test.cpp
    parsers/event_scanner_test.cpp
    parsers/nsys_test.cpp
    parsers/perfetto_test.cpp
    parsers/rocprof_test.cpp
    parsers/triton_test.cpp
    parsers/ttmetal_test.cpp
    parsers/xspace_test.cpp
    views/table_panel_test.cpp
    views/timeline_test.cpp
)

# One program for all of them: each further one would link all of kernlane again.
add_executable(kernlane-tests
    support/command.cpp
    support/corpus.cpp
    support/files.cpp
    support/main.cpp
    support/other_writers.cpp
    support/traces.cpp
    support/window_driver.cpp
    support/xspace_writer.cpp
    ${test_files}
)
target_include_directories(kernlane-tests SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
set_target_properties(kernlane-tests PROPERTIES AUTOMOC ON)
# Tests wait on the code that they call, not on their own, and unoptimised they compile in half the time.
target_compile_options(kernlane-tests PRIVATE -O0)
target_compile_definitions(kernlane-tests PRIVATE
    KERNLANE_CORPUS="${KERNLANE_CORPUS}"
    KERNLANE_PROGRAM="$<TARGET_FILE:kernlane>"
    KERNLANE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
)
target_precompile_headers(kernlane-tests PRIVATE <QtWidgets> <QTest> <nlohmann/json.hpp>)
target_link_libraries(kernlane-tests PRIVATE
    kernlane_cli kernlane_gui Qt6::Test LibArchive::LibArchive nlohmann_json::nlohmann_json PkgConfig::zstd ZLIB::ZLIB
)
add_dependencies(kernlane-tests kernlane)

foreach(file IN LISTS test_files)
    string(REGEX REPLACE ".*/(.*)_test.cpp" "\\1" name ${file})
    add_test(NAME ${name} COMMAND kernlane-tests ${name})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()
