#pragma once

#include <memory>
#include <ostream>
#include <string_view>

struct z_stream_s;

namespace kernlane {

class GzipWriter {
public:
    explicit GzipWriter(std::ostream& out);
    GzipWriter(const GzipWriter&) = delete;
    GzipWriter& operator=(const GzipWriter&) = delete;
    ~GzipWriter();

    void write(std::string_view text);
    /// Without it, the data is cut short.
    void finish();

private:
    void compress(int flush);

    std::ostream& m_out;
    std::unique_ptr<z_stream_s> m_stream;
};

} // namespace kernlane
