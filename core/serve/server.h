#pragma once

#include "core/serve/clients.h"
#include "core/serve/http_server.h"

namespace limn::serve {

struct ServerSettings {
    std::string host = "127.0.0.1";
    /// nnInteractive's usual one. 0 takes any that is free.
    int port = 1527;
    /// Empty for none.
    std::string key;
    Clients::Limits clients;
    Turns::Times times;
};

/// Limn's engine, for the clients of nnInteractive and for ITK-SNAP, on one port.
class Server {
public:
    /// All clients share `compute`, and as many threads as the caller may use. Any thread may call `log`.
    /// Throws InputError for settings that are not safe, and Error if it cannot listen.
    Server(Compute& compute, const ServerSettings& settings, const Log& log);

    int port() const { return http_.port(); }
    /// What to enter in each program, in lines for whoever starts the server.
    std::string directions() const;
    void run(const std::stop_token& stop = {}) { http_.run(stop); }

private:
    ServerSettings settings_;
    Turns turns_;
    Clients clients_;
    HttpServer http_;
};

}  // namespace limn::serve
