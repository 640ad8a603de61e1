#pragma once

#include <string>
#include <string_view>

namespace kernlane::ttxla {

struct TensorList {
    /// Each tensor with the vendor's five fields and its defaults for those that are missing.
    std::string json;
    std::string shape;
    std::string dtypes;
    bool isWhole = true;
};

/// Reads "[TensorDesc(shape=[1, 64], data_type='bf16', layout=None), ...]", as Python prints it.
TensorList parseTensorList(std::string_view text);

} // namespace kernlane::ttxla
