add_subdirectory(cli)
add_executable(kernlane main.cpp)
target_link_libraries(kernlane PRIVATE kernlane_cli)

if(KERNLANE_WINDOW)
    add_subdirectory(gui)
    target_compile_definitions(kernlane PRIVATE KERNLANE_WINDOW)
    target_link_libraries(kernlane PRIVATE kernlane_gui)
endif()
