add_executable(kernlane-bench frames.cpp main.cpp stalls.cpp)
target_precompile_headers(kernlane-bench PRIVATE <QtWidgets>)
target_link_libraries(kernlane-bench PRIVATE kernlane_gui)
