#include "app/cli/progress_line.h"

#include "model/base/text.h"

#include <fmt/core.h>

namespace kernlane {

ProgressLine::~ProgressLine() { m_out << (m_isShown ? "\r\x1b[K" : "") << std::flush; }

void ProgressLine::show(const LoadProgress& progress)
{
    if (Clock::now() < m_nextDraw || progress.bytesInAll == 0) {
        return;
    }
    constexpr std::size_t width = 20;
    const std::size_t percent = std::min<std::size_t>(100, progress.bytesRead * 100 / progress.bytesInAll);
    const std::string_view name = fileNameOf(progress.file);
    m_out << fmt::format("\r[{:-<{}}] {:3}%  {}\x1b[K", std::string(percent * width / 100, '#'), width, percent,
        printable(elided(name, 45)))
          << std::flush;
    m_isShown = true;
    m_nextDraw = Clock::now() + std::chrono::milliseconds(100);
}

} // namespace kernlane
