#include "app/cli/progress_line.h"

#include "model/base/text.h"

#include <fmt/core.h>

#include <condition_variable>

namespace kernlane {
namespace {

constexpr std::size_t barWidth = 20;
constexpr std::chrono::milliseconds betweenDraws(100);

void showElapsedTime(const std::stop_token& stop, std::ostream& out)
{
    ProgressLine line(out);
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    const auto started = std::chrono::steady_clock::now();
    while (!stopped.wait_for(lock, stop, betweenDraws, [&] { return stop.stop_requested(); })) {
        const auto taken = std::chrono::steady_clock::now() - started;
        if (taken >= std::chrono::seconds(1)) {
            std::string bar(barWidth, '-');
            bar.at(static_cast<std::size_t>(taken / betweenDraws) % barWidth) = '#';
            line.draw(fmt::format("[{}] working for {} s", bar, taken / std::chrono::seconds(1)));
        }
    }
}

} // namespace

ProgressLine::~ProgressLine() { m_out << (m_isShown ? "\r\x1b[K" : "") << std::flush; }

void ProgressLine::operator()(const LoadProgress& progress)
{
    if (Clock::now() < m_nextDraw || progress.totalBytes == 0) {
        return;
    }
    const std::size_t percent = std::min<std::size_t>(100, progress.bytesRead * 100 / progress.totalBytes);
    const std::string bar(percent * barWidth / 100, '#');
    draw(fmt::format("[{:-<{}}] {:3}%  {}", bar, barWidth, percent, printable(elided(fileNameOf(progress.file), 45))));
}

void ProgressLine::draw(std::string_view text)
{
    m_out << '\r' << text << "\x1b[K" << std::flush;
    m_isShown = true;
    m_nextDraw = Clock::now() + betweenDraws;
}

ElapsedTimeLine::ElapsedTimeLine(std::ostream& out)
    : m_thread(showElapsedTime, std::ref(out))
{
}

} // namespace kernlane
