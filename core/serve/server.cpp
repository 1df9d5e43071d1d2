#include "core/serve/server.h"

#include <format>

#include "core/base/parallel.h"
#include "core/platform/addresses.h"
#include "core/serve/protocols.h"

namespace limn::serve {
namespace {

std::vector<Route> bothProtocols(Clients& clients) {
    std::vector<Route> routes = nnInteractiveRoutes(clients);
    std::ranges::move(itkSnapRoutes(clients), back_inserter(routes));
    return routes;
}

}  // namespace

Server::Server(Compute& compute, const ServerSettings& settings, const Log& log)
    : settings_(settings),
      turns_(threadCount(), settings.times),
      clients_(compute, turns_, settings.clients, log),
      http_(settings.host, settings.port, Access(settings.host, settings.key), bothProtocols(clients_),
            compute, log) {}

std::string Server::directions() const {
    const std::string& host = settings_.host;
    const std::string name = host == "0.0.0.0" || host == "::" ? machineName() : host;
    const std::string address =
        std::format("{}:{}", name.find(':') == std::string::npos ? name : std::format("[{}]", name), port());
    const bool hasKey = !settings_.key.empty();
    std::string text = std::format("Limn is serving at http://{}\n", address);
    text += std::format("  3D Slicer, napari: in nnInteractive, choose Remote, and enter http://{}{}\n",
                        address, hasKey ? " and the API key" : "");
    text +=
        hasKey
            ? "  ITK-SNAP: it cannot send a key. Start a server without one for it, and use an SSH tunnel\n"
            : std::format("  ITK-SNAP: add a deep learning server with the host {} and the port {}\n", name,
                          port());
    text += isLoopback(host)
                ? std::format("  From another machine, first run there: ssh -N -L {}:{} USER@{}\n", port(),
                              address, machineName())
                : "  Images and the key travel unencrypted. An SSH tunnel protects them\n";
    return text + "Ctrl+C stops it.\n";
}

}  // namespace limn::serve
