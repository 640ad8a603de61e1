# Every report, in the order of the help and of the window's tabs. A report NAME is what `Report NAMEReport()` returns.
set(reports
    info
    signposts
    kernels
    launches
    compare
    steps
    gaps
    ops
    llo
    efficiency
    collectives
    tree
    criticalPath
    memory
    findings
    sweep
    compilations
)

list(TRANSFORM reports APPEND "Report()")
list(JOIN reports ";\nReport " declarations)
list(JOIN reports ", " calls)
configure_file(reports/registry.cpp.in registry.cpp @ONLY)
target_sources(kernlane_model PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/registry.cpp)
