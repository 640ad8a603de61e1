#include "app/cli/grammar.h"
#include "app/cli/reference/reference.h"
#include "model/files/output_file.h"

#include <iostream>

int main(int argc, char** argv)
{
    using namespace kernlane;
    if (argc != 4) {
        std::cerr << "usage: kernlane-reference MAN_PAGE BASH_COMPLETION ZSH_COMPLETION\n";
        return 2;
    }
    const auto write = [](const char* path, const std::string& text) {
        writeWholeFile(path, {}, [&](std::ostream& out) { out << text; });
    };
    try {
        CLI::App app;
        Options options;
        defineGrammar(app, options);
        write(argv[1], manPage(app));
        write(argv[2], bashCompletion(app));
        write(argv[3], zshCompletion(app));
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "kernlane-reference: " << error.what() << '\n';
        return 1;
    }
}
