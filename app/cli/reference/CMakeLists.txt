# This program writes the man page and the shell completions during the build. It is not installed.
add_executable(kernlane-reference completions.cpp main.cpp man_page.cpp)
target_link_libraries(kernlane-reference PRIVATE kernlane_cli Boost::boost CLI11::CLI11)
