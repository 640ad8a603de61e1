# Runs during the build and is not installed.
add_executable(kernlane-reference completions.cpp main.cpp man_page.cpp syntax.cpp)
target_link_libraries(kernlane-reference PRIVATE kernlane_cli Boost::boost CLI11::CLI11)
