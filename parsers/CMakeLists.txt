# The formats, in the order in which the loader tries them.
# Each is a folder formats/NAME, whose NAME_reader.h declares NAME::format().
# NAME::FUNCTION is a further format of that folder.
set(formats
    xspace
    database
    rocprof::jsonFormat
    chrome
    triton
    ttxla
    ttmetal
    ascend
    nsys
    rocprof
    perfetto
)

list(TRANSFORM formats APPEND "::format" REGEX "^[^:]+$")
list(TRANSFORM formats REPLACE "(.+)::.+" "#include \"parsers/formats/\\1/\\1_reader.h\"\n" OUTPUT_VARIABLE includes)
list(REMOVE_DUPLICATES includes)
list(TRANSFORM formats APPEND "()" OUTPUT_VARIABLE calls)
list(JOIN includes "" includes)
list(JOIN calls ", " calls)
configure_file(format_list.cpp.in format_list.cpp @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(kernlane_parsers STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/format_list.cpp)
target_include_directories(kernlane_parsers SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(kernlane_parsers
    PUBLIC kernlane_model
    PRIVATE Boost::boost LibArchive::LibArchive nlohmann_json::nlohmann_json simdjson::simdjson SQLite::SQLite3
        TBB::tbb Iconv::Iconv PkgConfig::isal PkgConfig::minizip PkgConfig::re2 PkgConfig::zstd
)
may_include(kernlane_parsers model/ parsers/)
