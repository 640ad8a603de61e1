#pragma once

#include "parsers/io/spool.h"

#include <ctime>
#include <map>
#include <optional>

namespace kernlane {

/// Pairs the SQLite databases of one input with their write-ahead logs and hot journals, when either is compressed or
/// in an archive. An archive is read only once, and may list a database and its log in any order.
class DatabaseLogs {
public:
    /// Returns whether the file is named like a database's log, journal or index, and keeps a copy if one is needed.
    bool takeLog(const std::string& name, PeekStream& in);

    /// Called before a database is read. Returns true if reading must wait for `finish`, because a log may follow.
    /// Throws InputError.
    bool holdBack(const std::string& name, std::time_t modified, PeekStream& in);

    struct Outcomes {
        /// Receives each database that was held back, as a file with its log beside it.
        std::function<void(const std::string& name, std::time_t modified, PeekStream& in)> read;
        /// Receives each database whose log cannot be applied. It may have been read already.
        std::function<void(const std::string& name, const std::string& message)> refuse;
        /// Receives each log with changes whose database is not in the input.
        std::function<void(const std::string& name)> onOrphan;
    };
    void finish(const Outcomes& outcomes);

private:
    struct Log {
        std::string name;
        /// "-wal" or "-journal".
        std::string_view suffix;
        /// Null if the log is damaged.
        std::unique_ptr<SpooledFile> copy;
    };
    struct Database {
        std::string name;
        std::time_t modified = 0;
        /// Null unless the database is held back.
        std::unique_ptr<SpooledFile> copy;
    };

    /// Puts the logs beside the database's copy. Returns the name of one that cannot be applied, if any.
    [[nodiscard]] std::optional<std::string> attachLogs(const std::string& key, const Database& database) const;

    // Both maps are keyed by the database's name without an extension such as `.gz`.
    std::multimap<std::string, Log> m_logs;
    std::multimap<std::string, Database> m_databases;
};

} // namespace kernlane
