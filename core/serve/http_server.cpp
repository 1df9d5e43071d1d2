#include "core/serve/http_server.h"

#include <httplib.h>

#include <format>
#include <future>

#include "core/serve/fields.h"

namespace limn::serve {
namespace {

/// A slow client takes up one of these, and nothing else.
constexpr std::size_t kMostConnections = 256;
/// A connection ends after this long without a byte. It is well above the time after which clients drop
/// theirs.
constexpr std::chrono::seconds kQuietTime{20};
/// An upload that is slower, after the quiet time, is given up, so that it does not keep its memory for ever.
constexpr double kLeastBytesPerSecond = 10'000;
constexpr std::size_t kMostParts = 8;

class HttpRequest final : public Request {
public:
    HttpRequest(const httplib::Request& http, Compute& compute,
                const httplib::ContentReader* reader = nullptr)
        : http_(http), compute_(compute), reader_(reader) {}

    std::string header(const std::string& name) const override { return http_.get_header_value(name); }
    std::vector<std::string> values(const std::string& name) const override {
        return http_.get_param_values(name);
    }
    std::string id() const override { return http_.path.substr(http_.path.rfind('/') + 1); }
    bool isAbandoned() const override { return http_.is_connection_closed(); }

    // Memory is held as the bytes arrive, so a client that only announces them takes none from the others.
    Upload upload(std::int64_t mostBytes) override {
        const auto declared = static_cast<std::int64_t>(
            std::min<std::uint64_t>(http_.get_header_value_u64("Content-Length"), INT64_MAX));
        requireAtMost(declared, mostBytes);
        Upload upload{MemoryHold(compute_)};
        upload.hold.requirePossible(declared);
        std::string* part = nullptr;
        std::int64_t received = 0;
        const auto start = std::chrono::steady_clock::now();
        const auto begin = [&](const httplib::FormData& form) {
            if (upload.parts.size() == kMostParts)
                throw InputError("The form has too many parts", "Send file and metadata");
            part = &upload.parts[form.name];
            if (form.name.empty() || form.name == "file") part->reserve(declared);
            return true;
        };
        const auto receive = [&](const char* bytes, std::size_t count) {
            received += static_cast<std::int64_t>(count);
            requireAtMost(received, mostBytes);
            const std::chrono::duration<double> late = std::chrono::steady_clock::now() - start - kQuietTime;
            if (late.count() * kLeastBytesPerSecond > static_cast<double>(received))
                throw Refusal(Status::TooSlow, "The upload is too slow", "Try again on a better connection");
            // A prompt's few bytes get through however full the budget is.
            if (received > Fields::kMostBytes) upload.hold.resize(received);
            part->append(bytes, count);
            return true;
        };
        if (!(http_.is_multipart_form_data() ? (*reader_)(begin, receive) : begin({}) && (*reader_)(receive)))
            throw InputError("The request's body is cut off or malformed", "Send it again");
        return upload;
    }

private:
    static void requireAtMost(std::int64_t bytes, std::int64_t most) {
        if (bytes > most)
            throw Refusal(Status::TooLarge, "The body is longer than " + formatBytes(most),
                          "Send only the protocol's fields");
    }

    const httplib::Request& http_;
    Compute& compute_;
    const httplib::ContentReader* reader_;
};

bool leadsTo(const std::string& path, const Route& route) {
    constexpr std::string_view kId = ":id";
    if (!route.path.ends_with(kId)) return path == route.path;
    const std::size_t stem = route.path.size() - kId.size();
    return path.size() > stem && path.compare(0, stem, route.path, 0, stem) == 0 &&
           path.rfind('/') == stem - 1;
}

void send(Response response, httplib::Response& http) {
    http.set_content(std::move(response.body), response.type);
    for (const auto& [name, value] : response.headers) http.set_header(name, value);
}

void sendRefusal(Status status, const std::string& detail, httplib::Response& http) {
    http.status = static_cast<int>(status);
    send(jsonResponse({{"detail", detail}}), http);
}

}  // namespace

class HttpServer::State {
public:
    State(Access access, std::vector<Route> routes, Compute& compute, Log log)
        : access_(std::move(access)), routes_(std::move(routes)), compute_(compute), log_(std::move(log)) {
        // A pool that grows on demand may leave a connection waiting behind an idle one.
        http.new_task_queue = [] { return new httplib::ThreadPool(kMostConnections, 0, kMostConnections); };
        // By default a second server could take the same port, and half of the requests with it.
        http.set_socket_options(
            [](socket_t socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
        http.set_tcp_nodelay(true).set_keep_alive_timeout(kQuietTime).set_keep_alive_max_count(SIZE_MAX);
        http.set_read_timeout(kQuietTime).set_write_timeout(kQuietTime);
        // For what the library keeps itself, such as the text before a form's first part.
        http.set_payload_max_length(compute.mostToLend());

        http.set_pre_routing_handler(
            [this](const auto& request, auto& response) { return receive(request, response); });
        for (const Route& route : routes_) {
            if (route.method == Method::Get) continue;
            http.Post(route.path, [this, &route](const httplib::Request& given, httplib::Response& response,
                                                 const httplib::ContentReader& reader) {
                HttpRequest request(given, compute_, &reader);
                refusingFailures(request, response, [&] { send(route.answer(request), response); });
            });
        }
        http.set_error_handler([](const httplib::Request&, httplib::Response& response) {
            if (response.body.empty())
                send(jsonResponse({{"detail", "The request is not HTTP that the server can read."}}),
                     response);
        });
    }

    httplib::Server http;
    int port = 0;

private:
    /// Answers all but a route's POST here, since the library would first read any body into memory.
    httplib::Server::HandlerResponse receive(const httplib::Request& given, httplib::Response& response) {
        using enum httplib::Server::HandlerResponse;
        auto outcome = Handled;
        HttpRequest request(given, compute_);
        refusingFailures(request, response, [&] {
            access_.check(request);
            const auto route =
                std::ranges::find_if(routes_, [&](const Route& each) { return leadsTo(given.path, each); });
            if (route == routes_.end())
                throw Refusal(Status::NotFound, "The server has no such path",
                              "Use nnInteractive's protocol, as of its client 2.5, or ITK-SNAP's");
            const std::string method = route->method == Method::Get ? "GET" : "POST";
            if (given.method != method)
                throw Refusal(Status::WrongMethod, "This path takes another method", "Use " + method);
            if (route->method == Method::Get) return send(route->answer(request), response);
            outcome = Unhandled;
        });
        return outcome;
    }

    void refusingFailures(const Request& request, httplib::Response& response,
                          const std::function<void()>& answer) const {
        const auto fail = [&](Status status, const std::string& detail) {
            // Most viewers show only the status.
            (request.log ? request.log
                         : log_)(std::format("Refused with {}: {}", static_cast<int>(status), detail));
            sendRefusal(status, detail, response);
        };
        try {
            answer();
        } catch (const Refusal& refusal) {
            fail(refusal.status(), refusal.what());
        } catch (const InputError& error) {
            fail(Status::BadRequest, error.what());
        } catch (const NoRoomError& error) {
            fail(error.mayPass() ? Status::Full : Status::TooLarge, error.what());
        } catch (const BudgetError& error) {
            fail(Status::Full, error.what());
        } catch (const std::bad_alloc&) {
            fail(Status::Full, "The server has too little free memory. Try again later.");
        } catch (const Cancelled&) {
            fail(Status::BadRequest, "The connection was closed. Keep it open until the answer has come.");
        } catch (const std::exception& error) {
            fail(Status::Failed, error.what());
        }
    }

    const Access access_;
    const std::vector<Route> routes_;
    Compute& compute_;
    const Log log_;
};

HttpServer::HttpServer(const std::string& host, int port, Access access, std::vector<Route> routes,
                       Compute& compute, Log log)
    : state_(std::make_unique<State>(std::move(access), std::move(routes), compute, std::move(log))) {
    httplib::Server& http = state_->http;
    state_->port = port == 0 ? http.bind_to_any_port(host) : (http.bind_to_port(host, port) ? port : -1);
    if (state_->port < 0)
        throw Error(
            std::format("Limn cannot listen on port {} of {}", port, host),
            "Give another --port if a program has this one, and check that the address is this machine's");
}

HttpServer::~HttpServer() = default;

int HttpServer::port() const {
    return state_->port;
}

void HttpServer::run(const std::stop_token& stop) {
    httplib::Server& http = state_->http;
    std::future<bool> listening = std::async(std::launch::async, [&] { return http.listen_after_bind(); });
    // The library ignores a stop that comes before it runs.
    http.wait_until_ready();
    const std::stop_callback stopper(stop, [&] { http.stop(); });
    if (!listening.get()) throw Error("The server can accept no more connections", "Start it again");
}

}  // namespace limn::serve
