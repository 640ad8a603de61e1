find_package(ZLIB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(kernlane_model STATIC ${sources})
target_include_directories(kernlane_model SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(kernlane_model
    PUBLIC fmt::fmt Threads::Threads
    PRIVATE Boost::boost nlohmann_json::nlohmann_json PkgConfig::re2 PkgConfig::zstd SQLite::SQLite3 ZLIB::ZLIB
)
may_include(kernlane_model model/)
