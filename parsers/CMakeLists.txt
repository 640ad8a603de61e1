add_library(kernlane_parsers STATIC
    formats.cpp
    loader.cpp
    runs.cpp
    ascend/kernel_csv.cpp
    ascend/profile_folder.cpp
    ascend/script_rules.cpp
    chrome/chrome_reader.cpp
    chrome/envelope.cpp
    chrome/event_parser.cpp
    chrome/event_set.cpp
    chrome/launch_join.cpp
    chrome/source_assembly.cpp
    chrome/tensorcast.cpp
    chrome/track_table.cpp
    database/database_reader.cpp
    database/row_cursor.cpp
    io/archive.cpp
    io/byte_stream.cpp
    io/decoding.cpp
    io/spool.cpp
    io/walk.cpp
    text/csv_header.cpp
    text/csv_reader.cpp
    text/csv_syntax.cpp
    text/json_mender.cpp
    text/python_literal.cpp
    triton/log_events.cpp
    triton/log_views.cpp
    triton/triton_log.cpp
    ttmetal/chip_timeline.cpp
    ttmetal/ops_csv.cpp
    ttxla/op_report.cpp
    ttxla/tensor_list.cpp
    xspace/event_rules.cpp
    xspace/hlo_proto.cpp
    xspace/hlo_text.cpp
    xspace/plane_reader.cpp
    xspace/profile.cpp
    xspace/wire.cpp
    xspace/xspace_reader.cpp
)
target_include_directories(kernlane_parsers SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(kernlane_parsers
    PUBLIC kernlane_model
    PRIVATE LibArchive::LibArchive nlohmann_json::nlohmann_json simdjson::simdjson PkgConfig::isal PkgConfig::zstd
)
