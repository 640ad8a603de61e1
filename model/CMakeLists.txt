add_library(kernlane_model STATIC
    decimal.cpp
    diagnostics.cpp
    lanes.cpp
    output_file.cpp
    parallel.cpp
    record_store.cpp
    shape.cpp
    source.cpp
    string_pool.cpp
    text.cpp
    time.cpp
    trace.cpp
    analysis/comparison.cpp
    analysis/details.cpp
    analysis/device_merge.cpp
    analysis/grouping.cpp
    analysis/histogram.cpp
    analysis/kernel_list.cpp
    analysis/launch_list.cpp
    analysis/scope.cpp
    analysis/selection.cpp
    analysis/shape_comparison.cpp
    analysis/signpost_windows.cpp
    analysis/statistics.cpp
    analysis/trace_tables.cpp
    table/display_format.cpp
    table/kernel_labels.cpp
    table/table.cpp
    table/text_filter.cpp
    table/writers.cpp
)
target_link_libraries(kernlane_model
    PUBLIC fmt::fmt Threads::Threads
    PRIVATE nlohmann_json::nlohmann_json PkgConfig::re2 PkgConfig::zstd
)
