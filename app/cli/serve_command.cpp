#include <CLI/CLI.hpp>
#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "core/platform/process.h"
#include "core/serve/server.h"

namespace limn::cli {
namespace {

struct ServeOptions {
    serve::ServerSettings server;
    ComputeOptions compute;
};

void runServer(const ServeOptions& options) {
    forbidCoreDumps();  // they would hold the clients' images
    options.compute.run([&](Compute& compute) {
        if (compute.mostToLend() <= serve::Client::bytesBesideImage({1, 1, 1}))
            throw InputError("The RAM budget is too small for any image",
                             "Give --ram-budget a size with its unit, such as 2G");
        serve::Server server(compute, options.server,
                             [](const std::string& text) { std::cerr << text + '\n'; });
        std::cout << server.directions() << std::flush;
        server.run();
    });
}

}  // namespace

void addServeCommand(CLI::App& program) {
    CLI::App& command = *program.add_subcommand("serve", "Refine for 3D Slicer, napari and ITK-SNAP");
    const auto options = std::make_shared<ServeOptions>();
    serve::ServerSettings& server = options->server;
    command.add_option("--host", server.host, "The address to listen on; any other needs a key (127.0.0.1)")
        ->type_name("ADDRESS");
    command.add_option("--port", server.port, "The port; 0 takes a free one (1527)")
        ->check(CLI::Range(0, 65535));
    command.add_option("--api-key", server.key, "The key that clients must send")
        ->envname("NN_INTERACTIVE_API_KEY")
        ->check([](const std::string& key) {
            return key.empty() ? "the key is empty; give one, or leave the option out" : "";
        })
        ->type_name("KEY");
    command.add_option("--max-clients", server.clients.most, "How many may be connected at once (16)")
        ->check(CLI::Range(1, 64));
    command
        .add_option_function<int>(
            "--idle-minutes", [&server](int minutes) { server.clients.idle = std::chrono::minutes(minutes); },
            "How long a client may go without a prompt (10)")
        ->check(CLI::Range(1, 10080));
    options->compute.addTo(command);
    command.callback([options] { runServer(*options); });
}

}  // namespace limn::cli
