#include "model/table/text_filter.h"

#include "model/base/errors.h"

#include <fmt/core.h>
#include <re2/re2.h>

namespace kernlane {

TextFilter::TextFilter(std::string_view pattern)
{
    const bool isExpression = pattern.size() >= 2 && pattern.starts_with('/') && pattern.ends_with('/');
    RE2::Options options;
    options.set_case_sensitive(false);
    options.set_literal(!isExpression);
    options.set_log_errors(false);
    m_expression = std::make_shared<const RE2>(isExpression ? pattern.substr(1, pattern.size() - 2) : pattern, options);
    if (!m_expression->ok()) {
        throw UsageError(fmt::format("{} is not a valid regular expression: {}.", pattern, m_expression->error()));
    }
}

bool TextFilter::matches(std::string_view text) const { return RE2::PartialMatch(text, *m_expression); }

} // namespace kernlane
