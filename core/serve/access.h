#pragma once

#include "core/serve/exchange.h"

namespace limn::serve {

/// Who may use the server.
class Access {
public:
    /// An empty key is none. Throws InputError for a `host` in the form of a URL, if other machines could
    /// reach it and there is no key, or for a key that a header cannot carry.
    Access(const std::string& host, std::string key);

    /// Throws Refusal for a request from a web page, or one without the key.
    void check(const Request& request) const;

private:
    std::string key_;
};

/// Whether a name or an address can only mean this machine.
bool isLoopback(const std::string& host);

}  // namespace limn::serve
