#include "parsers/ascend/kernel_csv.h"
#include "parsers/chrome/chrome_reader.h"
#include "parsers/format.h"
#include "parsers/triton/triton_log.h"
#include "parsers/ttmetal/ops_csv.h"
#include "parsers/ttxla/op_report.h"

namespace kernlane {

std::span<const Format> formats()
{
    static const std::array all{
        chrome::format(),
        triton::format(),
        ttxla::format(),
        ttmetal::format(),
        ascend::format(),
    };
    return all;
}

} // namespace kernlane
