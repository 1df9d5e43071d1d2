#include "tests/serve/viewer.h"

#include <httplib.h>
#include <vtksys/Base64.h>
#include <zlib-ng.h>

#include "core/serve/packed_array.h"

namespace limn::test {
namespace {

serve::ServerSettings onFreePort(serve::ServerSettings settings) {
    settings.port = 0;
    return settings;
}

Reply replyOf(const httplib::Result& result) {
    return result ? Reply{result->status, result->body, result->get_header_value("X-Meta")} : Reply{};
}

nlohmann::json pairsOf(const Box& box) {
    nlohmann::json pairs;
    for (const int axis : {2, 1, 0}) pairs.push_back({box.low[axis], box.high[axis]});
    return pairs;
}

}  // namespace

RunningServer::RunningServer(const ComputeSettings& settings, serve::ServerSettings server)
    : compute_(nullptr, settings),
      server_(compute_, onFreePort(std::move(server)), [](const std::string&) {}),
      thread_([this](const std::stop_token& stop) { server_.run(stop); }) {}

struct Connection::Http : httplib::Client {
    using Client::Client;
};

Connection::Connection(int port) : http_(std::make_unique<Http>("127.0.0.1", port)) {
    http_->set_keep_alive(true);
    http_->set_tcp_nodelay(true);
}

Connection::~Connection() = default;

Reply Connection::get(const std::string& path) {
    return replyOf(http_->Get(path, httplib::Headers(headers.begin(), headers.end())));
}

Reply Connection::post(const std::string& path, const std::string& body, const nlohmann::json& meta) {
    httplib::Headers all(headers.begin(), headers.end());
    if (!meta.is_null()) all.emplace("X-Meta", meta.dump());
    return replyOf(http_->Post(path, all, body, "application/octet-stream"));
}

Reply Connection::postForm(const std::string& path, const std::string& zipped, const Geometry& grid) {
    const Size3& size = grid.size();
    const nlohmann::json metadata{{"dimensions", {size.x, size.y, size.z}}, {"spacing", grid.spacing()}};
    return replyOf(
        http_->Post(path, httplib::UploadFormDataItems{{"file", zipped, "image.gz", "application/gzip"},
                                                       {"metadata", metadata.dump()}}));
}

void Connection::postHalf(const std::string& path, const std::string& body,
                          const std::function<void()>& meanwhile) {
    const auto provide = [&](std::size_t, std::size_t, httplib::DataSink& sink) {
        sink.write(body.data(), body.size() / 2);
        if (meanwhile) meanwhile();
        return false;
    };
    http_->Post(path, httplib::Headers(headers.begin(), headers.end()), body.size(), provide,
                "application/octet-stream");
    http_->stop();
}

Viewer::Viewer(int port, const Image& image) : Connection(port), size_(image.size()), voxels_(size_.count()) {
    headers["X-Lease-Token"] = post("/claim").json().at("lease_token");
    const Spacing spacing = image.geometry().spacing();
    const Reply reply = post("/set_image", packed(image),
                             {{"image_properties", {{"spacing", {spacing[2], spacing[1], spacing[0]}}}}});
    if (reply.status != 200) throw std::runtime_error(reply.body);
}

Reply Viewer::act(const std::string& path, const std::string& body, const nlohmann::json& meta) {
    Reply reply = post(path, body, meta);
    if (reply.status != 200 || reply.body.empty()) return reply;
    const nlohmann::json pairs = nlohmann::json::parse(reply.meta).at("bbox");
    const Box box{{pairs[2][0], pairs[1][0], pairs[0][0]}, {pairs[2][1], pairs[1][1], pairs[0][1]}};
    const std::int64_t width = box.size().x;
    std::int64_t offset = 0;
    serve::unpackArray(reply.body).inflate([&](ByteBuffer& piece) {
        for (std::int64_t done = 0; done < std::ssize(piece);) {
            const std::int64_t count = std::min(width - offset % width, std::ssize(piece) - done);
            std::memcpy(&voxels_[size_.offsetOf(box.indexAt(offset))], &piece[done], count);
            done += count;
            offset += count;
        }
    });
    return reply;
}

Reply Viewer::click(const Index3& voxel, bool inside) {
    const nlohmann::json fields{{"coordinates", {voxel.z, voxel.y, voxel.x}},
                                {"include_interaction", inside}};
    return act("/add_point_interaction", fields.dump());
}

Reply Viewer::scribble(const Box& box, bool inside) {
    const std::vector<std::uint8_t> ones(box.count(), 1);
    return act("/add_scribble_interaction", packed(std::as_bytes(std::span(ones)), box.size(), "uint8"),
               {{"interaction_bbox", pairsOf(box)}, {"include_interaction", inside}});
}

Reply Viewer::reset() {
    std::ranges::fill(voxels_, 0);
    return post("/reset_interactions");
}

LabelVolume Viewer::labels() const {
    return {size_, std::vector<Label>(voxels_.begin(), voxels_.end())};
}

std::vector<std::uint8_t> voxelsOfResult(const Reply& reply, const Size3& size) {
    const std::string text = reply.json().at("result");
    std::vector<std::uint8_t> zipped(text.size()), voxels(size.count());
    zng_stream state{};
    zng_inflateInit2(&state, MAX_WBITS + 16);
    state.avail_in = vtksysBase64_Decode(reinterpret_cast<const unsigned char*>(text.data()), 0,
                                         zipped.data(), text.size());
    state.next_in = zipped.data();
    state.next_out = voxels.data();
    state.avail_out = voxels.size();
    const bool whole = zng_inflate(&state, Z_FINISH) == Z_STREAM_END && state.avail_out == 0;
    zng_inflateEnd(&state);
    if (!whole) throw std::runtime_error("the result is not gzip of a byte for each voxel");
    return voxels;
}

}  // namespace limn::test
