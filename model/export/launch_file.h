#pragma once

#include "model/export/export_job.h"
#include "model/scope/selection.h"

#include <ostream>

namespace kernlane {

// A launch file holds what the analyses of launches need, and no events. It is one zstd frame with a checksum. Inside
// is a line with the mark and the version, and then the protobuf message LaunchFileField. Its numbers never change.

inline constexpr std::string_view launchFileMark = "kernlane-launches ";
/// Raise the number when an older reader would misread a newer file, and keep reading every older one.
inline constexpr std::int64_t launchFileVersion = 1;

// NOLINTBEGIN(performance-enum-size): protozero's tags have 32 bits.
enum class LaunchFileField : std::uint32_t { SourceCount = 1, Source = 2 };

enum class StoredSourceField : std::uint32_t {
    Name = 1,
    DeviceModel = 2,
    Rank = 3,
    WorldSize = 4,
    OriginNs = 5,
    /// The JSON of source_state.h.
    Header = 6,
    State = 7,
    /// Repeated. Series refer to a text by its number from 1, and to the empty text by 0.
    Text = 8,
    /// Repeated, and numbered like the texts. Field 1 of each is the text of each of the header's launch columns, and
    /// then of each of the `messageColumns` that the header lacks.
    Values = 9,
    /// One series for each of StoredLaunch's numbers, and for each of StoredSignpost's.
    LaunchSeries = 10,
    SignpostSeries = 11,
};

/// A series has a number for each row: the scale times the sum of the differences so far. Sums wrap around, and the
/// least 64-bit sum stands for an unknown number.
enum class SeriesField : std::uint32_t { Scale = 1, Differences = 2 };
// NOLINTEND(performance-enum-size)

/// Times are picoseconds from the Source's origin. `OpCall` numbers the calls of ops from 0, by their first launches.
enum class StoredLaunch : std::uint8_t {
    Start,
    Duration,
    Issued,
    Device,
    Stream,
    Step,
    Kernel,
    Shape,
    Dtype,
    Op,
    Grid,
    Block,
    Hash,
    Values,
    OpCall,
    Kind,
    Count,
};
enum class StoredSignpost : std::uint8_t { Name, Begin, End, Step, Device, Count };

/// The numbers of one launch or one signpost.
template <class Field>
struct StoredRow {
    std::array<Maybe<std::int64_t>, static_cast<std::size_t>(Field::Count)> numbers;

    Maybe<std::int64_t>& operator[](Field field) { return numbers[static_cast<std::size_t>(field)]; }
};

/// Throws UsageError for a trace whose analyses need its events.
void writeLaunchFile(const SelectionPtr& selection, std::ostream& out, const ExportJob& job);

} // namespace kernlane
