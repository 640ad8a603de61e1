file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kernlane_cli STATIC ${sources})
target_compile_definitions(kernlane_cli PRIVATE KERNLANE_VERSION="${PROJECT_VERSION}")
target_link_libraries(kernlane_cli PUBLIC kernlane_parsers PRIVATE Boost::boost CLI11::CLI11)
may_include(kernlane_cli model/ parsers/ app/open_request.h app/cli/)

add_subdirectory(reference)
