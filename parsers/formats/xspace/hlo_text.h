#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernlane::xspace {

/// What can be read of `%name = RESULT opcode(SHAPE %operand, ...), attributes`. The rest is empty.
struct HloInstruction {
    std::string_view name;
    std::string_view opcode;
    /// As `signatureOf` spells it.
    std::string signature;
};

HloInstruction parseHloText(std::string_view text);

/// `bf16[8,64],bf16[64,32] -> bf16[8,32]`.
std::string signatureOf(const std::vector<std::string>& operands, std::string_view result);

} // namespace kernlane::xspace
