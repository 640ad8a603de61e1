#include "model/text.h"
#include "parsers/ascend/kernel_csv.h"
#include "parsers/chrome/chrome_reader.h"
#include "parsers/database/database_reader.h"
#include "parsers/format.h"
#include "parsers/triton/triton_log.h"
#include "parsers/ttmetal/ops_csv.h"
#include "parsers/ttxla/op_report.h"
#include "parsers/xspace/xspace_reader.h"

namespace kernlane {

bool isGpuCollective(std::string_view kernel)
{
    return contains(kernel, "nccl") || contains(kernel, "rccl") || contains(kernel, "msccl");
}

std::span<const Format> formats()
{
    static const std::array all{
        xspace::format(),
        database::format(),
        chrome::format(),
        triton::format(),
        ttxla::format(),
        ttmetal::format(),
        ascend::format(),
    };
    return all;
}

} // namespace kernlane
