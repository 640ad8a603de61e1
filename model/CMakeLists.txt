find_package(ZLIB REQUIRED)

add_library(kernlane_model STATIC
    decimal.cpp
    device_launches.cpp
    diagnostics.cpp
    intervals.cpp
    lanes.cpp
    launch_store.cpp
    memory_block.cpp
    output_file.cpp
    parallel.cpp
    record_store.cpp
    removed_on_signal.cpp
    shape.cpp
    source.cpp
    string_pool.cpp
    text.cpp
    time.cpp
    trace.cpp
    analysis/arguments.cpp
    analysis/compare/comparability.cpp
    analysis/compare/comparison.cpp
    analysis/compare/comparison_table.cpp
    analysis/compare/explanation.cpp
    analysis/compare/gate.cpp
    analysis/compare/markdown_report.cpp
    analysis/compare/spread.cpp
    analysis/compare/verdicts.cpp
    analysis/details.cpp
    analysis/device_merge.cpp
    analysis/failure_cause.cpp
    analysis/findings.cpp
    analysis/grouping.cpp
    analysis/histogram.cpp
    analysis/idle_gaps.cpp
    analysis/kernel_list.cpp
    analysis/launch_list.cpp
    analysis/llo_findings.cpp
    analysis/llo_instructions.cpp
    analysis/llo_tables.cpp
    analysis/op_results.cpp
    analysis/op_tables.cpp
    analysis/scope.cpp
    analysis/selection.cpp
    analysis/shape_comparison.cpp
    analysis/signpost_windows.cpp
    analysis/slice_scope.cpp
    analysis/slice_search.cpp
    analysis/slowest_rank.cpp
    analysis/statistics.cpp
    analysis/step_times.cpp
    analysis/time_breakdown.cpp
    analysis/trace_tables.cpp
    sql/connection.cpp
    sql/database_export.cpp
    sql/examples.cpp
    sql/query.cpp
    sql/schema.cpp
    sql/source_state.cpp
    sql/virtual_table.cpp
    table/display_format.cpp
    table/kernel_labels.cpp
    table/table.cpp
    table/text_filter.cpp
    table/writers.cpp
    export/chrome_json.cpp
    export/gzip_writer.cpp
    export/scope_export.cpp
)
target_include_directories(kernlane_model SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(kernlane_model
    PUBLIC fmt::fmt Threads::Threads
    PRIVATE Boost::boost nlohmann_json::nlohmann_json PkgConfig::re2 PkgConfig::zstd SQLite::SQLite3 ZLIB::ZLIB
)
may_include(kernlane_model model/)
