#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kernlane {

/// One of the values that a parameter can take, and the enumerator that stands for it.
struct Choice {
    template <class Enum>
    constexpr Choice(std::string_view typed, std::string_view shown, Enum enumerator)
        : value(typed)
        , title(shown)
        , number(static_cast<int>(enumerator))
    {
    }

    std::string_view value;
    /// Shown in the window and stored in workspaces. The window does not offer a choice without a title.
    std::string_view title;
    int number;
};

/// A parameter of a report. Its flag, help, completions, control and workspace key are all made from this declaration.
struct Param {
    enum class Type : std::uint8_t { Switch, Choice, Integer, Percent, Text, File };

    /// The flag without its dashes.
    std::string_view name;
    Type type = Type::Text;
    std::string_view help;
    /// Shown beside the control. A parameter without a label has no control.
    std::string_view label;
    std::span<const Choice> choices;
    /// Empty if the parameter is optional, or if the report picks a value that suits the runs.
    std::string_view defaultValue;
    /// What the help calls the value of a Text parameter, such as FILE.
    std::string_view valueName;
    /// The name of a parameter that must be given along with this one.
    std::string_view needs;
    bool isRequired = false;
    /// Replaces the usual key, "REPORT/LABEL". A key must not change once it is released, even if the label does.
    std::string_view workspaceKey;
    /// The values that the window offers for a Text parameter.
    std::vector<std::string> (*suggestions)() = nullptr;
    /// Whether a load must keep the events for this value, whatever the report's needs.
    bool (*needsEvents)(std::string_view value) = nullptr;
};

/// The values given to a report's parameters, spelled as on the command line. A switch that is on has an empty text.
class Params {
public:
    /// Throws UsageError, which names the flag, if the parameter cannot take this value.
    void set(const Param& param, const std::string& text);
    void unset(const Param& param) { m_texts.erase(param.name); }
    template <class Enum>
    void setChoice(const Param& param, Enum value)
    {
        const auto choice = std::ranges::find(param.choices, static_cast<int>(value), &Choice::number);
        set(param, std::string(choice != param.choices.end() ? choice->value : ""));
    }

    // Each getter falls back on the parameter's default value.
    [[nodiscard]] std::optional<std::string> text(const Param& param) const;
    [[nodiscard]] bool isOn(const Param& param) const { return text(param).has_value(); }
    [[nodiscard]] std::optional<std::int64_t> integer(const Param& param) const;
    [[nodiscard]] std::optional<double> percent(const Param& param) const;
    template <class Enum>
    [[nodiscard]] std::optional<Enum> choice(const Param& param) const
    {
        const std::optional<std::int64_t> number = integer(param);
        return number ? std::optional(static_cast<Enum>(*number)) : std::nullopt;
    }

private:
    std::map<std::string_view, std::string> m_texts;
};

/// What stands for the value in the help: "N", "FILE" or "step|rank|device".
std::string valueSyntax(const Param& param);
/// The words that give a flag this value on the command line. An empty value turns a switch on.
std::vector<std::string> flagWithValue(std::string_view name, const std::string& value);

} // namespace kernlane
