#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace kernlane::xspace {

/// The parsed parts of `%name = RESULT opcode(SHAPE %operand, ...), attributes`. A part that cannot be parsed is empty.
struct HloInstruction {
    std::string_view name;
    std::string_view opcode;
    /// The output of `signatureOf`.
    std::string signature;
};

HloInstruction parseHloText(std::string_view text);

/// Formats a signature like `bf16[8,64],bf16[64,32] -> bf16[8,32]`.
std::string signatureOf(const std::vector<std::string>& operands, std::string_view result);

/// Each instruction of a compiled program by its name, with its signature. Damage throws protozero::exception.
std::unordered_map<std::string, std::string> signaturesIn(std::string_view hloProto);

} // namespace kernlane::xspace
