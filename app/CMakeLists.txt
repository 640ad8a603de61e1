add_subdirectory(cli)

# The benchmarks link this too.
add_library(kernlane_allocation OBJECT allocation.cpp)
target_include_directories(kernlane_allocation PRIVATE ${PROJECT_SOURCE_DIR})
if(CMAKE_CXX_FLAGS MATCHES -fsanitize=)
    target_compile_definitions(kernlane_allocation PRIVATE KERNLANE_SANITIZED)
endif()

add_executable(kernlane main.cpp)
target_link_libraries(kernlane PRIVATE kernlane_allocation kernlane_cli)

if(KERNLANE_WINDOW)
    add_subdirectory(gui)
    target_compile_definitions(kernlane PRIVATE KERNLANE_WINDOW)
    target_link_libraries(kernlane PRIVATE kernlane_gui)
endif()
