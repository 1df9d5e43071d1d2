#include <doctest/doctest.h>

#include "core/io/arrays/number_type.h"
#include "tests/serve/viewer.h"
#include "tests/support/phantom.h"

namespace limn::test {
namespace {

Geometry servedGrid() {
    return Geometry::aligned({48, 40, 20}, {1, 1, 2});
}

const Blob kServedBall{{29, 17, 8}, {9, 9, 4.5}};

}  // namespace

TEST_CASE("both protocols give the engine's labels") {
    RunningServer server;
    const auto image = imageOf(servedGrid(), {kServedBall});
    const Box stroke{{24, 17, 8}, {34, 18, 9}};
    Labelling::Start start{image};
    LabelVolume scribbles(image->size());
    paint(scribbles, stroke, 1);
    start.work.scribbles = scribbles;
    const LabelVolume expected = Labelling(server.compute(), start).result().live.labels[0];
    REQUIRE(dice(expected, labelsOf(image->size(), {kServedBall}), 1) > 0.85);

    Viewer viewer(server.port(), *image);
    viewer.scribble(stroke);
    CHECK(viewer.labels() == expected);

    Connection snap(server.port());
    const std::string id = snap.get("/start_session").json().at("session_id");
    REQUIRE(snap.postForm("/upload_raw/" + id, zipped(image->bytes()), servedGrid()).status == 200);
    std::vector<float> mask(image->size().count());
    std::fill_n(&mask[image->size().offsetOf(stroke.low)], stroke.count(), 3);
    const Reply reply = snap.postForm("/process_scribble_interaction/" + id + "?foreground=True",
                                      zipped(std::as_bytes(std::span(mask))), servedGrid());
    CHECK(std::ranges::equal(voxelsOfResult(reply, image->size()), expected.read(expected.box())));
}

TEST_CASE("bad requests, a stalled upload and a lost answer cost nobody their work") {
    RunningServer server;
    const auto image = imageOf(servedGrid(), {kServedBall});
    Viewer viewer(server.port(), *image);
    // The viewer never sees this answer.
    REQUIRE(
        viewer.post("/add_point_interaction", R"({"coordinates": [8, 17, 29], "include_interaction": true})")
            .status == 200);

    const std::string array = packed(*image), small = soundArrays()[1];
    const auto refuses = [&](const Reply& reply, int status, const char* cause) {
        CHECK(reply.status == status);
        CHECK(reply.body.c_str() == doctest::Contains(cause));
    };
    refuses(viewer.click({48, 0, 0}), 400, "outside");
    refuses(viewer.post("/add_point_interaction", R"({"coordinates": [1, 2, 1e300]})"), 400, "coordinates");
    refuses(viewer.post("/add_point_interaction", R"({"coordinates": [1, 2, 3]})"), 400,
            "include_interaction");
    refuses(viewer.post("/add_point_interaction", "\xff{"), 400, "not JSON");
    refuses(viewer.post("/add_bbox_interaction", R"({"bbox_coords": [[3, 3], [1, 2], [1, 2]]})"), 400,
            "no voxel");
    refuses(viewer.post("/add_lasso_interaction", small, {{"include_interaction", true}}), 400,
            "3\\u00d71\\u00d71");
    refuses(viewer.post("/set_image", array.substr(0, array.size() - 1)), 400, "cut off");
    refuses(viewer.post("/set_image", array, {{"image_properties", {{"spacing", {1, 0, 1}}}}}), 400,
            "spacing");
    refuses(viewer.post("/undo", std::string(100'000, ' ')), 413, "longer");
    refuses(viewer.get("/undo"), 405, "POST");
    refuses(viewer.post("/etc/passwd"), 404, "no such path");

    Connection stalled(server.port());
    stalled.headers = viewer.headers;
    stalled.postHalf("/set_image", array, [&] { CHECK(viewer.act("/predict").status == 200); });
    CHECK(dice(viewer.labels(), labelsOf(image->size(), {kServedBall}), 1) > 0.85);
    viewer.act("/undo");
    CHECK(viewer.labels().allZero());
}

TEST_CASE("clients share one RAM budget, and one too many is told so") {
    RunningServer server({.ramBudget = MemoryLimit::bytes(128 * kMiB)}, {.clients = {.most = 3}});
    const auto blank = [](std::int64_t mebibytes) {
        const Size3 size{256, 256, 16 * mebibytes};
        return packed(ByteBuffer(size.count()), size, "uint8");
    };
    const auto image = imageOf(servedGrid(), {kServedBall});
    Viewer first(server.port(), *image), second(server.port(), *image);
    CHECK(first.post("/set_image", blank(60)).status == 413);
    CHECK(first.post("/set_image", blank(20)).status == 200);
    CHECK(second.post("/set_image", blank(24)).status == 503);
    first.post("/release");
    CHECK(first.post("/undo").status == 410);
    CHECK(second.post("/set_image", blank(24)).status == 200);
    const nlohmann::json all{{"bbox_coords", {{0, 384}, {0, 256}, {0, 256}}}, {"include_interaction", true}};
    CHECK(second.post("/add_bbox_interaction", all.dump()).status == 413);

    CHECK(first.post("/claim").status == 200);
    CHECK(first.get("/start_session").status == 200);
    CHECK(first.post("/claim").status == 503);
    CHECK(first.get("/v2/start_session/Limn").status == 503);
}

TEST_CASE("web pages, and requests without the key, are turned away") {
    const auto statusWith = [](const RunningServer& server,
                               const std::map<std::string, std::string>& headers) {
        Connection connection(server.port());
        connection.headers = headers;
        return connection.get("/status").status;
    };
    const RunningServer open, keyed({}, {.key = "sesame"});
    for (const char* host : {"localhost:9", "LOCALHOST", "127.0.0.1:1527", "[::1]:1527"})
        CHECK(statusWith(open, {{"Host", host}}) == 200);
    for (const char* host : {"example.org", "127.0.0.1.example.org", "localhost.example.org:1527"})
        CHECK(statusWith(open, {{"Host", host}}) == 403);
    CHECK(statusWith(open, {{"Origin", "null"}}) == 403);
    CHECK(statusWith(open, {{"Sec-Fetch-Site", "cross-site"}}) == 403);
    CHECK(statusWith(keyed, {{"Authorization", "Bearer sesame"}, {"Host", "lab"}}) == 200);
    for (const char* wrong : {"", "Bearer sesam", "Bearer sesamesesame", "Basic  sesame"})
        CHECK(statusWith(keyed, {{"Authorization", wrong}}) == 401);
}

TEST_CASE("the server does not start beyond loopback without a key, or on a port that is taken") {
    for (const char* host : {"0.0.0.0", "::", "", "192.0.2.1", "127.example.org"})
        CHECK_THROWS_AS(serve::Access(host, ""), InputError);
    for (const char* host : {"127.0.0.1:1527", "[::1]", "http://localhost:1527"})
        CHECK_THROWS_WITH(serve::Access(host, ""), doctest::Contains("--port"));
    RunningServer server;
    CHECK_THROWS_WITH(serve::Server(server.compute(), {.port = server.port()}, {}),
                      doctest::Contains("cannot listen"));
}

}  // namespace limn::test
