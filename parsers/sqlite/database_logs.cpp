#include "parsers/sqlite/database_logs.h"

#include "model/base/errors.h"
#include "parsers/sqlite/database_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace kernlane {
namespace {

constexpr std::array<std::string_view, 5> compressionEndings{".gz", ".zst", ".xz", ".bz2", ""};

std::string withoutCompression(const std::string& name)
{
    const std::string_view ending
        = *std::ranges::find_if(compressionEndings, [&](std::string_view each) { return name.ends_with(each); });
    return name.substr(0, name.size() - ending.size());
}

bool isFileWithContent(const std::string& path)
{
    std::error_code error;
    return std::filesystem::is_regular_file(path, error) && !std::filesystem::is_empty(path, error);
}

/// A write-ahead log on disk that DatabaseFile does not see, because it or its database is compressed.
std::optional<std::string> unseenLogOnDisk(const std::string& database)
{
    for (const std::string_view ending : compressionEndings) {
        std::string log = fmt::format("{}-wal{}", database, ending);
        if (isFileWithContent(log) && !isFileWithContent(ending.empty() ? database : database + "-wal")) {
            return log;
        }
    }
    return std::nullopt;
}

} // namespace

bool DatabaseLogs::takeLog(const std::string& name, PeekStream& in)
{
    static constexpr std::array<std::string_view, 3> suffixes{"-wal", "-journal", "-shm"};
    const std::string plain = withoutCompression(name);
    const auto* const suffix
        = std::ranges::find_if(suffixes, [&](std::string_view each) { return plain.ends_with(each); });
    if (suffix == suffixes.end()) {
        return false;
    }
    const std::string database = plain.substr(0, plain.size() - suffix->size());
    const std::string_view head = in.peek(hotJournalMagic.size());
    // SQLite empties a finished journal, or fills its header with zeros.
    if (*suffix == "-journal" && head != hotJournalMagic && head.find_first_not_of('\0') != std::string_view::npos) {
        return false;
    }
    const bool hasChanges = *suffix == "-wal" ? !head.empty() : head == hotJournalMagic;
    const bool isBesideItsDatabase = in.file() != nullptr && isFileWithContent(database);
    if ((hasChanges || !in.fault().empty()) && *suffix != "-shm" && !isBesideItsDatabase) {
        Log& log = m_logs.emplace(database, Log{name, *suffix})->second;
        auto copy = std::make_unique<SpooledFile>(in);
        log.copy = in.fault().empty() ? std::move(copy) : nullptr;
    }
    return true;
}

bool DatabaseLogs::holdBack(const std::string& name, std::time_t modified, PeekStream& in)
{
    // The header's version for reading is 2 in a database that keeps a write-ahead log.
    constexpr std::size_t readVersionAt = 19;
    const std::string key = withoutCompression(name);
    const bool mayHaveLog = in.peek(readVersionAt + 1).ends_with('\2') || m_logs.contains(key);
    std::unique_ptr<SpooledFile> copy
        = in.file() == nullptr && mayHaveLog ? std::make_unique<SpooledFile>(in) : nullptr;
    if (copy && !in.fault().empty()) {
        throw InputError({}, in.fault(), "Copy or record it again.");
    }
    return m_databases.emplace(key, Database{name, modified, std::move(copy)})->second.copy != nullptr;
}

std::optional<std::string> DatabaseLogs::attachLogs(const std::string& key, const Database& database) const
{
    const auto [first, end] = m_logs.equal_range(key);
    for (auto entry = first; entry != end; ++entry) {
        const Log& log = entry->second;
        std::error_code error;
        if (!database.copy || !log.copy
            || !std::filesystem::copy_file(log.copy->path(), database.copy->path().concat(log.suffix), error)) {
            return log.name;
        }
    }
    return first == end ? unseenLogOnDisk(key) : std::nullopt;
}

void DatabaseLogs::finish(const Outcomes& outcomes)
{
    for (const auto& [key, log] : m_logs) {
        if (!m_databases.contains(key)) {
            outcomes.onOrphan(log.name);
        }
    }
    for (auto& [key, database] : std::exchange(m_databases, {})) {
        if (const std::optional<std::string> log = attachLogs(key, database)) {
            outcomes.refuse(database.name,
                fmt::format("it is incomplete without {}, which is compressed or damaged and cannot be applied. Unpack "
                            "both into one folder, and open the database there.",
                    *log));
        } else if (database.copy) {
            FileStream file(database.copy->path(), [](std::size_t /*bytes*/) { });
            PeekStream in(file);
            outcomes.read(database.name, database.modified, in);
        }
        database.copy.reset();
    }
    m_logs.clear();
}

} // namespace kernlane
