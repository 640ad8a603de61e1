#pragma once

#include "model/export/anonymiser.h"
#include "model/table/table.h"

namespace kernlane {

/// What an export holds of a Selection, in either format.
class ExportContent {
public:
    explicit ExportContent(SelectionPtr selection, std::stop_token stop = {});

    [[nodiscard]] const SelectionPtr& selection() const { return m_selection; }
    [[nodiscard]] const std::stop_token& stop() const { return m_stop; }
    /// The rows of the large tables, by which progress is counted.
    [[nodiscard]] std::size_t rowCount() const;
    /// Whether the scope leaves out nothing but ranks.
    [[nodiscard]] bool isWhole() const { return m_isWhole; }
    /// Sorted: the slices in scope and the host events that explain its gaps, except for what `exportSliceFilters`
    /// remove.
    [[nodiscard]] const std::vector<SliceRef>& slices() const { return m_slices; }
    /// A track with nothing in scope is exported without its name, which can be that of a kernel.
    [[nodiscard]] bool showsTrack(std::int64_t trackId) const { return m_shownTracks[trackId]; }
    [[nodiscard]] const Anonymiser& anonymiser() const { return m_anonymiser; }

    /// One of `dataTables`, as it is exported. It must not outlive this object.
    [[nodiscard]] Table table(std::string_view name) const;

private:
    void addHostEventsOfGaps();

    SelectionPtr m_selection;
    std::stop_token m_stop;
    bool m_isWhole = false;
    Anonymiser m_anonymiser;
    std::vector<SliceRef> m_slices;
    std::vector<bool> m_shownTracks;
};

} // namespace kernlane
