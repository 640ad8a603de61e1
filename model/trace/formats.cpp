#include "model/trace/formats.h"

#include <algorithm>

namespace kernlane {

bool isFromPyTorch(const Source& source)
{
    for (std::uint32_t id = 0; !source.profilerOptions && id < source.strings.size(); ++id) {
        if (const std::string_view text = source.strings[StringId{id}];
            text.starts_with("aten::") || text.starts_with(stepPrefix)) {
            return true;
        }
    }
    return source.profilerOptions.has_value();
}

std::string_view formatTitle(const Source& source)
{
    using namespace formatNames;
    using Title = std::pair<std::string_view, std::string_view>;
    static constexpr auto titles = std::to_array<Title>({{chromeJson, "Chrome trace"},
        {tensorCastJson, "TensorCast simulation"}, {tritonNdjson, "Triton log"}, {ttXlaOpByOp, "TT-XLA op report"},
        {ttOpsCsv, "tt-metal profile"}, {ascendKernelDetails, "Ascend profile"}, {ascendOpSummary, "Ascend op summary"},
        {ascendTraceView, "Ascend timeline"}, {ascendSqlite, "Ascend database"},
        {ascendMemory, "Ascend memory records"}, {xspace, "XProf profile"}, {nsysSqlite, "Nsight Systems export"},
        {rocprofCsv, "rocprofv3 profile"}, {rocprofLegacyCsv, "rocprof profile"}, {rocprofV2Csv, "rocprofv2 profile"},
        {rocprofJson, "rocprofv3 profile"}, {rocpd, "ROCm database"}, {perfetto, "Perfetto trace"},
        {database, "kernlane export"}, {launchFile, "kernlane launch file"}});
    if (source.format == chromeJson && isFromPyTorch(source)) {
        return "PyTorch trace";
    }
    const auto* const found = std::ranges::find(titles, source.format, &Title::first);
    return found != titles.end() ? found->second : source.format;
}

} // namespace kernlane
