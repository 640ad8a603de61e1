add_executable(kernlane-bench cancelling.cpp frames.cpp main.cpp stages.cpp stalls.cpp)
target_precompile_headers(kernlane-bench PRIVATE <QtWidgets>)
target_link_libraries(kernlane-bench PRIVATE kernlane_allocation kernlane_gui)

# load.py builds these when it needs them.
add_executable(peer-totals EXCLUDE_FROM_ALL peers/totals.cpp)
target_link_libraries(peer-totals PRIVATE simdjson::simdjson)
add_executable(peer-event-parsers EXCLUDE_FROM_ALL peers/event_parsers.cpp)
target_link_libraries(peer-event-parsers PRIVATE kernlane_parsers simdjson::simdjson)
add_executable(peer-xspace-walk EXCLUDE_FROM_ALL peers/xspace_walk.cpp)
target_include_directories(peer-xspace-walk SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
