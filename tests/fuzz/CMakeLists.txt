# Every build of the tests compiles the target, so that it cannot go stale. The preset `fuzz` links it.
add_library(kernlane_fuzz_target OBJECT target.cpp)
target_link_libraries(kernlane_fuzz_target PUBLIC kernlane_parsers)

if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
    add_executable(kernlane-fuzz ../support/every_analysis.cpp)
    target_link_options(kernlane-fuzz PRIVATE -fsanitize=fuzzer)
    target_link_libraries(kernlane-fuzz PRIVATE kernlane_fuzz_target)
endif()
