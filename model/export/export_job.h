#pragma once

#include "model/base/errors.h"
#include "model/base/parallel.h"

#include <algorithm>

namespace kernlane {

/// How an export runs: its stop token, its threads and who hears of its progress.
class ExportJob {
public:
    /// Receives the share that is written, from 0 to 1. Any thread may call it, but only one at a time.
    using OnProgress = std::function<void(double share)>;

    ExportJob(std::stop_token stop = {}, OnProgress onProgress = {}, unsigned threads = availableThreads())
        : m_stop(std::move(stop))
        , m_onProgress(std::move(onProgress))
        , m_threads(threads)
    {
    }

    [[nodiscard]] const std::stop_token& stop() const { return m_stop; }

    /// Begins the count of progress. Further rows than these leave the share at 1.
    void expectRows(std::size_t count) const
    {
        m_expectedRows = std::max<std::size_t>(count, 1);
        m_writtenRows = 0;
    }
    /// Throws Cancelled once the stop is requested.
    void countRows(std::size_t count) const
    {
        m_writtenRows = std::min(m_writtenRows + count, m_expectedRows);
        if (m_onProgress) {
            m_onProgress(static_cast<double>(m_writtenRows) / static_cast<double>(m_expectedRows));
        }
        throwIfStopped(m_stop);
    }

    /// Calls `prepare(piece, first, end)` for ranges of rows on all threads, and `write(piece)` in the rows' order. The
    /// ranges are the same for any number of threads. A Piece is reused, so that it can keep its buffers.
    template <class Piece, class Prepare, class Write>
    void writeInPieces(std::size_t rowCount, const Prepare& prepare, const Write& write) const
    {
        constexpr std::size_t rowsInPiece = 8192;
        std::size_t next = 0;
        processChunks(rowCount > rowsInPiece ? m_threads : 1, [&] {
            const auto piece = std::make_shared<Piece>();
            const auto rows = std::make_shared<std::pair<std::size_t, std::size_t>>();
            const auto fetch = [&, rows] {
                rows->first = next;
                rows->second = next = std::min(next + rowsInPiece, rowCount);
                return rows->first < rowCount;
            };
            const auto merge = [&, piece, rows] {
                write(*piece);
                countRows(rows->second - rows->first);
            };
            return ChunkWorker{fetch, [&, piece, rows] { prepare(*piece, rows->first, rows->second); }, merge};
        });
    }

private:
    std::stop_token m_stop;
    OnProgress m_onProgress;
    unsigned m_threads;
    mutable std::size_t m_expectedRows = 1;
    mutable std::size_t m_writtenRows = 0;
};

} // namespace kernlane
