#pragma once

#include <memory>
#include <ostream>
#include <string_view>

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
    struct Stream;

    void compress(int flush);

    std::ostream& m_out;
    std::unique_ptr<Stream> m_stream;
};

} // namespace kernlane
