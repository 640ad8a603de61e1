#include "tests/support/other_writers.h"

#include "model/sql/connection.h"
#include "tests/support/files.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

namespace kernlane::test {

QByteArray perfettoTrace(const QByteArray& text)
{
    // QProcess is avoided, because the thread sanitizer cannot follow its call to clone().
    Scratch scratch;
    const std::string input = scratch.write("text", text).toStdString();
    const std::string output = scratch.write("trace", {}).toStdString();
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), O_WRONLY, 0);
    std::array<std::string, 4> words{
        "protoc", "--encode=Trace", "--proto_path=" + fixture("perfetto").toStdString(), "trace.proto"};
    const std::array<char*, 5> arguments{words[0].data(), words[1].data(), words[2].data(), words[3].data(), nullptr};
    pid_t process = 0;
    int status = posix_spawnp(&process, arguments[0], &files, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    if (status != 0 || waitpid(process, &status, 0) != process || status != 0) {
        qFatal("protoc failed, or is not installed");
    }
    return contentOf(scratch.path("trace"));
}

QString withSql(const QString& path, const std::string& statements)
{
    Connection(path.toStdString(), Connection::Access::Write, {}).execute(statements);
    return path;
}

} // namespace kernlane::test
