find_package(ZLIB REQUIRED)
find_library(IBERTY_LIBRARY iberty REQUIRED)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(kernlane_model STATIC ${sources})
target_include_directories(kernlane_model SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR} ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(kernlane_model
    PUBLIC fmt::fmt Threads::Threads
    PRIVATE Boost::boost nlohmann_json::nlohmann_json PkgConfig::isal PkgConfig::re2 PkgConfig::zstd
        simdjson::simdjson SQLite::SQLite3 TBB::tbb ZLIB::ZLIB ${IBERTY_LIBRARY}
)
may_include(kernlane_model model/)
include(reports/registry.cmake)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/peaks.ini)
file(READ ${PROJECT_SOURCE_DIR}/resources/peaks.ini peaks)
configure_file(reports/efficiency/built_in_peaks.cpp.in built_in_peaks.cpp @ONLY)
target_sources(kernlane_model PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/built_in_peaks.cpp)
# libiberty's header would declare basename again, with another type than the C library's.
target_compile_definitions(kernlane_model PRIVATE HAVE_DECL_BASENAME)
