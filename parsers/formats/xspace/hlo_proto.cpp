#include "parsers/formats/xspace/hlo.h"

#include "parsers/protobuf/fields.h"

#include <fmt/format.h>

#include <array>

namespace kernlane::xspace {
namespace {

struct ProtoInstruction {
    std::string_view name;
    std::string shape;
    std::int64_t id = 0;
    std::vector<std::int64_t> operands;
};

std::string elementType(std::uint64_t number)
{
    // PrimitiveType of xla_data.proto, from 1.
    constexpr std::array<std::string_view, 33> names{"pred", "s8", "s16", "s32", "s64", "u8", "u16", "u32", "u64",
        "f16", "f32", "f64", "tuple", "opaque", "c64", "bf16", "token", "c128", "f8e5m2", "f8e4m3fn", "s4", "u4",
        "f8e4m3b11fnuz", "f8e5m2fnuz", "f8e4m3fnuz", "s2", "u2", "f8e4m3", "f8e3m4", "s1", "u1", "f4e2m1fn",
        "f8e8m0fnu"};
    return number - 1 < names.size() ? std::string(names.at(number - 1)) : fmt::format("type{}", number);
}

std::string protoShape(std::string_view bytes, int depth)
{
    constexpr int deepestTuple = 100;
    if (depth > deepestTuple) {
        throw protozero::invalid_length_exception();
    }
    std::string type = elementType(0);
    std::vector<std::int64_t> dimensions;
    std::vector<std::string> members;
    for (protozero::pbf_reader shape = messageIn(bytes); shape.next();) {
        switch (shape.tag_and_type()) {
        case varintField(2):
            type = elementType(shape.get_uint64());
            break;
        case varintField(3):
        case bytesField(3):
            takeIntegers(shape, dimensions);
            break;
        case bytesField(4):
            members.push_back(protoShape(takeBytes(shape), depth + 1));
            break;
        default:
            shape.skip();
        }
    }
    return type == "tuple" ? fmt::format("({})", fmt::join(members, ","))
                           : fmt::format("{}[{}]", type, fmt::join(dimensions, ","));
}

ProtoInstruction protoInstruction(std::string_view bytes)
{
    ProtoInstruction instruction;
    for (protozero::pbf_reader message = messageIn(bytes); message.next();) {
        switch (message.tag_and_type()) {
        case bytesField(1):
            instruction.name = takeBytes(message);
            break;
        case bytesField(3):
            instruction.shape = protoShape(takeBytes(message), 0);
            break;
        case varintField(35):
            instruction.id = message.get_int64();
            break;
        case varintField(36):
        case bytesField(36):
            takeIntegers(message, instruction.operands);
            break;
        default:
            message.skip();
        }
    }
    return instruction;
}

void addSignatures(std::string_view computation, std::unordered_map<std::string, std::string>& signatures)
{
    std::unordered_map<std::int64_t, ProtoInstruction> instructions;
    for (const std::string_view bytes : findAllBytes(computation, 2)) {
        const ProtoInstruction instruction = protoInstruction(bytes);
        instructions[instruction.id] = instruction;
    }
    for (const auto& [id, instruction] : instructions) {
        std::vector<std::string> operands;
        for (const std::int64_t operand : instruction.operands) {
            if (const auto found = instructions.find(operand); found != instructions.end()) {
                operands.push_back(found->second.shape);
            }
        }
        if (operands.size() == instruction.operands.size()) {
            signatures.try_emplace(std::string(instruction.name), signatureOf(operands, instruction.shape));
        }
    }
}

} // namespace

std::unordered_map<std::string, std::string> signaturesIn(std::string_view hloProto)
{
    std::unordered_map<std::string, std::string> signatures;
    for (const std::string_view program : findAllBytes(hloProto, 1)) {
        for (const std::string_view computation : findAllBytes(program, 3)) {
            addSignatures(computation, signatures);
        }
    }
    return signatures;
}

} // namespace kernlane::xspace
