#pragma once

#include <stop_token>

#include "core/serve/access.h"

namespace limn::serve {

/// Carries requests to their routes, each connection on a thread of its own, and turns what they throw into a
/// status and a "detail".
class HttpServer {
public:
    /// Listens, and answers once run() is called. Port 0 takes a free one. Bodies lie in the RAM budget of
    /// `compute`. Throws Error if it cannot listen there.
    HttpServer(const std::string& host, int port, Access access, std::vector<Route> routes, Compute& compute,
               Log log);
    ~HttpServer();

    int port() const;
    /// Returns once `stop` is requested, and the open connections have ended.
    void run(const std::stop_token& stop);

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace limn::serve
