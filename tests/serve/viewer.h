#pragma once

#include <nlohmann/json.hpp>
#include <thread>

#include "core/serve/server.h"
#include "tests/serve/arrays.h"

// What the viewers send, for tests and benchmarks.

namespace limn::test {

/// A server on a free loopback port, and on a thread of its own.
class RunningServer {
public:
    explicit RunningServer(const ComputeSettings& settings = {}, serve::ServerSettings server = {});

    int port() const { return server_.port(); }
    Compute& compute() { return compute_; }

private:
    Compute compute_;
    serve::Server server_;
    std::jthread thread_;
};

struct Reply {
    nlohmann::json json() const { return nlohmann::json::parse(body); }

    /// 0 if there was none.
    int status = 0;
    std::string body, meta;
};

class Connection {
public:
    explicit Connection(int port);
    ~Connection();

    Reply get(const std::string& path);
    Reply post(const std::string& path, const std::string& body = {}, const nlohmann::json& meta = {});
    /// As ITK-SNAP sends voxels.
    Reply postForm(const std::string& path, const std::string& zipped, const Geometry& grid);
    /// Announces the whole body, sends half of it, calls `meanwhile`, and hangs up.
    void postHalf(const std::string& path, const std::string& body,
                  const std::function<void()>& meanwhile = {});

    /// For each request.
    std::map<std::string, std::string> headers;

private:
    struct Http;
    std::unique_ptr<Http> http_;
};

/// A client of nnInteractive's protocol, with its own copy of the labels.
class Viewer : public Connection {
public:
    /// Sends the image and its spacing. Throws std::runtime_error if that fails.
    Viewer(int port, const Image& image);

    /// Applies the change that comes back, if any.
    Reply act(const std::string& path, const std::string& body = {}, const nlohmann::json& meta = {});
    Reply click(const Index3& voxel, bool inside = true);
    /// Of the voxels of a box.
    Reply scribble(const Box& box, bool inside = true);
    Reply reset();

    LabelVolume labels() const;

private:
    Size3 size_;
    std::vector<std::uint8_t> voxels_;
};

/// The labels in one of ITK-SNAP's results.
std::vector<std::uint8_t> voxelsOfResult(const Reply& reply, const Size3& size);

}  // namespace limn::test
