// The least that a program can do with an XSpace: visit every field of every event and of its stats, with the whole
// file in memory. It prints the number of events.
#include <protozero/pbf_reader.hpp>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <span>

namespace {

/// `path` leads through the nested messages. Counts those at the last but one level.
std::size_t walk(protozero::pbf_reader message, std::span<const protozero::pbf_tag_type> path)
{
    std::size_t events = path.size() == 1 ? 1 : 0;
    while (message.next()) {
        if (!path.empty() && message.tag() == path.front()) {
            events += walk(message.get_message(), path.subspan(1));
        } else {
            message.skip();
        }
    }
    return events;
}

} // namespace

int main(int argc, char** argv)
try {
    if (argc != 2) {
        std::cerr << "usage: peer-xspace-walk PROFILE.xplane.pb\n";
        return 2;
    }
    std::string bytes(std::filesystem::file_size(argv[1]), '\0');
    std::ifstream(argv[1], std::ios::binary).read(bytes.data(), std::ssize(bytes));
    constexpr std::array<protozero::pbf_tag_type, 4> planesLinesEventsStats{1, 3, 4, 4};
    std::cout << walk(protozero::pbf_reader(bytes), planesLinesEventsStats) << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 3;
}
