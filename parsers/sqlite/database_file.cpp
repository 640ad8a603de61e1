#include "parsers/sqlite/database_file.h"

#include "model/base/errors.h"
#include "model/base/text.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <cmath>
#include <fstream>

namespace kernlane {
namespace {

Statement selectFrom(DatabaseFile& file, const std::string& table, std::initializer_list<std::string_view> wanted)
{
    if (!file.has(table)) {
        return Statement(nullptr);
    }
    Statement all = file.connection().prepare("SELECT * FROM " + sqlName(table));
    std::vector<std::string> present;
    for (const std::string& name : all.columnNames()) {
        if (std::ranges::count(wanted, name) > 0) {
            present.push_back(sqlName(name));
        }
    }
    return present.empty()
        ? std::move(all)
        : file.connection().prepare(fmt::format("SELECT {} FROM {}", fmt::join(present, ", "), sqlName(table)));
}

/// SQLite would silently read the missing part of a truncated last page as zeros.
void checkWholePages(const std::filesystem::path& path)
{
    constexpr std::uintmax_t smallestPage = 512;
    std::array<char, 18> header{};
    std::ifstream(path, std::ios::binary).read(header.data(), header.size());
    const unsigned stated = static_cast<unsigned char>(header[16]) * 256U + static_cast<unsigned char>(header[17]);
    const std::uintmax_t page = stated == 1 ? 65'536 : std::max<std::uintmax_t>(stated, smallestPage);
    std::error_code error;
    if (const std::uintmax_t size = std::filesystem::file_size(path, error); !error && size % page != 0) {
        throw InputError(FilePosition::byte(size), "the database is damaged or cut short: it ends within a page",
            "Copy or record it again.");
    }
}

/// The first or the last eight bytes of a file, or fewer if the file is short or missing.
std::string magicOfFile(const std::filesystem::path& path, std::ios::seekdir from)
{
    std::string magic(hotJournalMagic.size(), '\0');
    std::error_code error;
    if (!std::filesystem::is_regular_file(path, error)) {
        return {};
    }
    std::ifstream file(path, std::ios::binary);
    file.seekg(from == std::ios::end ? -std::ssize(magic) : 0, from).read(magic.data(), std::ssize(magic));
    return magic.substr(0, static_cast<std::size_t>(file.gcount()));
}

void copyBesideDatabase(const std::string& original, const std::string& copy, const std::string& suffix)
{
    namespace fs = std::filesystem;
    std::error_code error;
    if (fs::copy_file(original + suffix, copy + suffix, error)) {
        fs::permissions(copy + suffix, fs::perms::owner_read | fs::perms::owner_write, error);
    }
    if (error) {
        throw InputError({}, fmt::format("its {} file cannot be copied: {}", suffix, error.message()),
            "Check that file, and the free space in TMPDIR.");
    }
}

void rollBackCopy(const std::string& original, const std::string& copy, const std::stop_token& stop)
{
    copyBesideDatabase(original, copy, "-journal");
    // Such a journal ends in the path of a super-journal, which SQLite would open and delete.
    if (magicOfFile(copy + "-journal", std::ios::end) == hotJournalMagic) {
        throw InputError({}, "its -journal file belongs to an unfinished transaction over several databases",
            "Open it once with the program that wrote it, or with sqlite3.");
    }
    Connection(copy, Connection::Access::Write, stop).number("SELECT count(*) FROM sqlite_master");
}

} // namespace

bool isSqlite(PeekStream& in) { return in.peek(16).starts_with("SQLite format 3"); }

DatabaseFile::DatabaseFile(PeekStream& in, const std::stop_token& stop)
    : m_in(&in)
    , m_stop(stop)
    , m_connection(open(in, stop))
    , m_pageBytes(m_connection.number("PRAGMA page_size"))
{
    Statement names = m_connection.prepare(
        "SELECT name, type = 'table' FROM sqlite_master WHERE type IN ('table', 'view') AND typeof(name) = 'text'");
    while (names.step()) {
        const bool isTable = names.value(1) == Cell(std::int64_t{1});
        (isTable ? m_tables : m_views).emplace(std::get<std::string_view>(names.value(0)));
    }
}

void DatabaseFile::reportProgress()
{
    int pages = 0;
    int highest = 0;
    sqlite3_db_status(m_connection.handle(), SQLITE_DBSTATUS_CACHE_MISS, &pages, &highest, 0);
    const std::uint64_t size = m_in->file() != nullptr ? m_in->file()->size() : 0;
    const std::uint64_t goal = std::min(size, pages * m_pageBytes);
    // Bytes that were peeked at are in the stream's buffer, and can only be read.
    std::array<char, 4096> peeked{};
    while (m_in->position() < goal) {
        if (const std::uint64_t count = goal - m_in->position(); m_in->canLeaveToFile(count)) {
            m_in->leaveToFile(count);
        } else if (m_in->read(peeked) < peeked.size()) {
            break;
        }
    }
}

std::int64_t DatabaseFile::countRows(const std::string& table)
{
    Statement count = m_connection.prepare("SELECT count(*) FROM " + sqlName(table));
    const std::stop_callback interrupt(m_stop, [this] { sqlite3_interrupt(m_connection.handle()); });
    throwIfStopped(m_stop);
    return count.step() ? sqlite3_column_int64(count.handle(), 0) : 0;
}

Connection DatabaseFile::open(PeekStream& in, const std::stop_token& stop)
{
    const std::string path = in.file() != nullptr ? in.file()->regularPath().string() : "";
    const std::string log = path.empty() ? "" : magicOfFile(path + "-wal", std::ios::beg);
    m_wasRolledBack = !path.empty() && magicOfFile(path + "-journal", std::ios::beg) == hotJournalMagic;
    if (!path.empty() && log.empty() && !m_wasRolledBack) {
        checkWholePages(path);
        return {path, Connection::Access::Immutable, stop};
    }
    // SQLite would treat a log with a wrong magic number as empty.
    if (!log.empty() && !log.starts_with("\x37\x7F\x06")) {
        throw InputError({}, "its write-ahead log, the -wal file, is damaged", "Copy both files again.");
    }
    // SQLite reads a write-ahead log only where it may put an index beside it, and a journal only where it may write.
    const std::string copy = m_copy.emplace(in).path().string();
    if (m_wasRolledBack) {
        rollBackCopy(path, copy, stop);
    }
    checkWholePages(copy);
    if (!log.empty()) {
        copyBesideDatabase(path, copy, "-wal");
    }
    return {copy, Connection::Access::Read, stop};
}

TableScan::TableScan(DatabaseFile& file, std::string table, std::initializer_list<std::string_view> columns)
    : m_file(&file)
    , m_table(std::move(table))
    , m_statement(selectFrom(file, m_table, columns))
    , m_names(m_statement.columnNames())
{
    for (const std::string& name : m_names) {
        m_keys.emplace_back(m_keys.size(), jsonString(name) + ':');
    }
}

TableScan::Column TableScan::column(std::initializer_list<std::string_view> names) const
{
    for (const std::string_view name : names) {
        if (const auto found = std::ranges::find(m_names, name); found != m_names.end()) {
            return static_cast<int>(found - m_names.begin());
        }
    }
    return std::nullopt;
}

TableScan::Column TableScan::require(std::initializer_list<std::string_view> names) const
{
    const Column found = column(names);
    if (!found && !m_names.empty()) {
        throw InputError({}, fmt::format("its table {} has no column \"{}\"", m_table, *names.begin()),
            "Open the database as the profiler wrote it.");
    }
    return found;
}

void TableScan::hide(std::initializer_list<std::string_view> names)
{
    std::erase_if(m_keys, [&](const auto& key) { return std::ranges::count(names, m_names[key.first]) > 0; });
}

bool TableScan::next()
{
    if (constexpr std::uint64_t rowsBetweenReports = 1024; ++m_rowsRead % rowsBetweenReports == 0) {
        m_file->reportProgress();
    }
    return m_statement.handle() != nullptr && m_statement.step();
}

Maybe<std::int64_t> TableScan::number(Column column)
{
    sqlite3_value* value = column ? sqlite3_column_value(m_statement.handle(), *column) : nullptr;
    if (value == nullptr || sqlite3_value_type(value) == SQLITE_NULL) {
        return std::nullopt;
    }
    // A script that has copied the table may have made its numbers reals or text.
    const int type = sqlite3_value_numeric_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT ? Maybe(std::int64_t{sqlite3_value_int64(value)})
                                                          : std::nullopt;
}

std::string_view TableScan::text(Column column)
{
    const Cell cell = column ? m_statement.value(*column) : Cell();
    const auto* text = std::get_if<std::string_view>(&cell);
    return text != nullptr ? *text : std::string_view();
}

std::string_view TableScan::json(std::string_view members)
{
    m_json.assign("{").append(members);
    const auto startMember = [&](const std::string& key) { m_json.append(m_json.size() > 1 ? 1 : 0, ',').append(key); };
    for (const auto& [column, key] : m_keys) {
        sqlite3_value* value = sqlite3_column_value(m_statement.handle(), column);
        const int type = sqlite3_value_type(value);
        if (type == SQLITE_INTEGER) {
            startMember(key);
            const fmt::format_int digits(sqlite3_value_int64(value));
            m_json.append(digits.data(), digits.size());
        } else if (type == SQLITE_FLOAT && std::isfinite(sqlite3_value_double(value))) {
            startMember(key);
            m_json += fmt::to_string(sqlite3_value_double(value));
        } else if (const std::string_view written = type == SQLITE_TEXT ? text(column) : "";
            !written.empty() && written != "{}" && written != "[]") {
            startMember(key);
            m_json += jsonString(written);
        }
    }
    return m_json.size() > 1 ? m_json += '}' : std::string_view();
}

void noteUnreadTables(
    DatabaseFile& file, const std::function<bool(const std::string& table)>& isUnread, Diagnostics& diagnostics)
{
    std::vector<std::string> unread;
    for (const std::string& table : file.tables()) {
        if (const std::int64_t rows = isUnread(table) ? file.countRows(table) : 0; rows > 0) {
            unread.push_back(fmt::format("{} ({})", table, countText(rows)));
        }
    }
    if (!unread.empty()) {
        diagnostics.state(Severity::Note, fmt::format("tables of other events, not read: {}", fmt::join(unread, ", ")));
    }
}

} // namespace kernlane
