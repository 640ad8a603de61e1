#pragma once

#include "model/export/export_content.h"

namespace kernlane {

// The state is the JSON of what a Source holds beyond the public SQL tables. Only kernlane reads it. Rows of
// the tables are referred to by their index within the Source, so a file whose rows were changed is noticed.

/// `source_id`, `header` and `state`, for each Source in scope.
Table stateTable(const ExportContent& content);

/// What a launch file stores of one Source beside its launches and signposts, which are listed in rising order.
struct LaunchState {
    std::uint32_t source = 0;
    std::vector<LaunchIndex> launches;
    std::vector<std::uint32_t> signposts;
    std::string header;
    std::string state;
};
/// For each Source in scope, a state that refers to no event.
std::vector<LaunchState> launchStates(const ExportContent& content);

/// What must be known before the tables are read: the kind of Source, its span and its optional columns.
void restoreHeader(Source& source, std::string_view header);
/// Restores the rest, after the events, launches and signposts. Fields of the vendors' tables stay blank.
/// Both functions throw std::invalid_argument or nlohmann's exceptions if the state is inconsistent.
void restoreState(Source& source, std::string_view state);

} // namespace kernlane
