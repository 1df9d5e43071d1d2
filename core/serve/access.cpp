#include "core/serve/access.h"

#include <algorithm>
#include <format>

#include "core/io/text.h"
#include "core/platform/addresses.h"

namespace limn::serve {
namespace {

/// Of a Host header, without the port and without the brackets round an IPv6 address.
std::string hostIn(const std::string& header) {
    if (header.starts_with('[')) return header.substr(1, header.find(']') - 1);
    return header.substr(0, header.find(':'));
}

/// Takes as long wherever they differ.
bool isSameSecret(const std::string& given, const std::string& secret) {
    std::size_t difference = given.size() ^ secret.size();
    for (std::size_t i = 0; i < given.size(); ++i)
        difference |= static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
    return difference == 0;
}

}  // namespace

bool isLoopback(const std::string& host) {
    return lowered(host) == "localhost" || isLoopbackAddress(host);
}

Access::Access(const std::string& host, std::string key) : key_(std::move(key)) {
    // An IPv6 address has two colons or more.
    if (std::ranges::count(host, ':') == 1 || host.find_first_of("/[") != std::string::npos)
        throw InputError(std::format("\"{}\" is not just a name or an address", host),
                         "Give --host without http:// or brackets, and the port as --port");
    if (key_.empty() && !isLoopback(host))
        throw InputError(
            std::format("Other machines could reach \"{}\", and there is no key", host),
            "Set NN_INTERACTIVE_API_KEY or give --api-key, or leave --host out and use an SSH tunnel");
    // cpp-httplib decodes a header's percent signs.
    if (std::ranges::any_of(key_, [](char letter) { return letter <= ' ' || letter > '~' || letter == '%'; }))
        throw InputError("The key has a space, a percent sign or a character beyond ASCII",
                         "Choose one without");
}

void Access::check(const Request& request) const {
    // A browser adds these to what a page sends. With no key, a page could also make a name of its own mean
    // this machine, and would then pass for the server's own.
    const std::string site = request.header("Sec-Fetch-Site");
    if (!request.header("Origin").empty() || !request.header("Referer").empty() ||
        (!site.empty() && site != "none"))
        throw Refusal(Status::Forbidden, "The server does not answer web pages",
                      "Use 3D Slicer, napari or ITK-SNAP");
    if (key_.empty()) {
        if (isLoopback(hostIn(request.header("Host")))) return;
        throw Refusal(Status::Forbidden, "With no key, the server answers only to localhost and 127.0.0.1",
                      "Enter one of those as its address");
    }
    const std::string given = request.header("Authorization");
    constexpr std::string_view kScheme = "bearer ";
    if (!lowered(given).starts_with(kScheme) || !isSameSecret(given.substr(kScheme.size()), key_))
        throw Refusal(Status::WrongKey, "The API key is missing or wrong",
                      "Enter the one that the server was started with");
}

}  // namespace limn::serve
