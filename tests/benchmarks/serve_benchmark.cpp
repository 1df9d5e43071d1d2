// `bench_serve` times prompts through the server, and the same in process. `bench_serve soak [PROMPTS]` has
// eight clients send prompts, bad requests and half-sent images at once, and compares every answer with the
// engine's.

#include <atomic>
#include <format>
#include <iostream>
#include <random>

#include "core/platform/host_memory.h"
#include "tests/serve/viewer.h"
#include "tests/support/phantom.h"

namespace {

using namespace limn;
using namespace limn::test;

Labelling blankOn(Compute& compute, const std::shared_ptr<const Image>& image) {
    Labelling::Start start{image};
    start.work.labelSet.ensure(1);
    return {compute, std::move(start)};
}

Ink inkOf(bool inside) {
    return inside ? Ink{Ink::Kind::Scribble, 1} : Ink{Ink::Kind::Background};
}

Prompt clickOn(const Image& image, const Index3& voxel, bool inside) {
    return {Prompt::Point{image.geometry().centreOf(voxel), {0, 0, 1}}, inkOf(inside)};
}

double millisecondsOf(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void require(const Reply& reply) {
    if (reply.status != 200) throw std::runtime_error(std::format("status {}: {}", reply.status, reply.body));
}

void timePrompts() {
    constexpr int kRounds = 15;
    const Geometry grid = Geometry::aligned({512, 512, 300}, {0.8, 0.8, 1.5});
    const auto image = imageOf(grid, {{{200, 250, 150}, {110, 90, 50}}, {{420, 120, 80}, {20, 20, 11}}});
    RunningServer server;
    Viewer viewer(server.port(), *image);
    Connection snap(server.port());
    const std::string id = snap.get("/start_session").json().at("session_id");
    require(snap.postForm("/upload_raw/" + id, zipped(image->bytes()), grid));

    // Each starts afresh, or from a stroke in the organ.
    const Box stroke{{140, 250, 150}, {260, 252, 151}};
    std::vector<float> mask(grid.size().count());
    forEachVoxel(stroke, [&](const Index3& at) { mask[grid.size().offsetOf(at)] = 1; });
    const std::string zippedStroke = zipped(std::as_bytes(std::span(mask)));
    struct Scene {
        const char* name;
        std::optional<Index3> click;
        bool corrects = false;
    };
    std::cout << std::format("{:28}{:>12}{:>20}{:>20}\n", "Median ms", "In process", "nnInteractive's",
                             "ITK-SNAP's");
    for (const Scene& scene :
         {Scene{"A stroke in an organ"}, Scene{"A click in a lesion", Index3{420, 120, 80}},
          Scene{"A correction of the organ", Index3{300, 250, 150}, true}}) {
        std::array<std::vector<double>, 3> times;
        for (int round = 0; round < kRounds; ++round) {
            Labelling own = blankOn(server.compute(), image);
            require(viewer.reset());
            require(snap.get("/reset_interactions/" + id));
            const auto send = [&](const std::optional<Index3>& at, bool inside) {
                const std::string tail = std::format("_interaction/{}?foreground={}", id, inside);
                const std::array<std::function<void()>, 3> ways{
                    [&] {
                        own.add(at ? clickOn(*image, *at, inside)
                                   : Prompt{Prompt::Line{Mask(stroke)}, inkOf(true)});
                        own.result();
                    },
                    [&] { require(at ? viewer.click(*at, inside) : viewer.scribble(stroke)); },
                    [&] {
                        require(at ? snap.get(std::format("/process_point{}&x={}&y={}&z={}", tail, at->x,
                                                          at->y, at->z))
                                   : snap.postForm("/process_scribble" + tail, zippedStroke, grid));
                    }};
                // Each goes first in turn, as that one finds the caches cold.
                std::array<double, 3> taken{};
                for (int turn = round; turn < round + 3; ++turn)
                    taken[turn % 3] = millisecondsOf(ways[turn % 3]);
                return taken;
            };
            if (scene.corrects) send({}, true);
            const std::array taken = send(scene.click, !scene.corrects);
            for (int way = 0; way < 3; ++way) times[way].push_back(taken[way]);
        }
        for (auto& each : times) std::ranges::sort(each);
        const auto median = [&](int way) { return times[way][kRounds / 2]; };
        std::cout << std::format("{:28}{:12.0f}{:12.0f} ({:.2f}x){:12.0f} ({:.2f}x)\n", scene.name, median(0),
                                 median(1), median(1) / median(0), median(2), median(2) / median(0));
    }
}

/// A client of the soak, on an image of its own.
class Soaker {
public:
    Soaker(int port, int number) : port_(port), random_(number) {
        const Index3 centre{12 + number, 20 - number, 10};
        image_ = imageOf(Geometry::aligned({32 + number, 32, 20}, {1, 1, 1.5}),
                         {{GridPoint::of(centre), {7, 7, 5}}});
        for (int i = 0; i < kPlaces; ++i) places_.push_back(centre + Index3{3 * i - 3, i % 2, 0});
        connect();
    }

    /// Sends one prompt, perhaps after some trouble. Returns whether the labels are right then.
    bool step() {
        const auto trouble = random_() % 40;
        bool right = true;
        if (trouble == 0) connect();
        if (trouble == 1) viewer_->postHalf("/set_image", packed(*image_));
        if (trouble == 2)
            right = viewer_->post("/set_image", packed(*image_).substr(0, random_() % 200)).status == 400;
        if (trouble == 3) right = viewer_->click({-1, 0, 0}).status == 400;
        if (trouble == 4) right = viewer_->post("/add_bbox_interaction", "[[[").status == 400;
        if (trouble > 35 && !clicks_.empty()) {
            require(viewer_->act("/undo"));
            clicks_.pop_back();
            right = viewer_->labels() == expected();
        }
        if (clicks_.size() == kMostClicks) {
            require(viewer_->reset());
            clicks_.clear();
        }
        clicks_.push_back(static_cast<int>(random_() % kPlaces));
        require(viewer_->click(places_[clicks_.back()], isInside(clicks_.back())));
        return right && viewer_->labels() == expected();
    }

private:
    static constexpr int kPlaces = 4;
    static constexpr std::size_t kMostClicks = 2;

    static bool isInside(int place) { return place < kPlaces - 1; }

    void connect() {
        if (viewer_) require(viewer_->post("/release"));
        viewer_ = std::make_unique<Viewer>(port_, *image_);
        clicks_.clear();
    }

    const LabelVolume& expected() {
        static Compute compute;
        if (!known_.contains(clicks_)) {
            Labelling own = blankOn(compute, image_);
            for (const int place : clicks_) own.add(clickOn(*image_, places_[place], isInside(place)));
            known_[clicks_] = own.result().live.labels[0];
        }
        return known_[clicks_];
    }

    int port_;
    std::mt19937 random_;
    std::shared_ptr<const Image> image_;
    std::vector<Index3> places_;
    std::unique_ptr<Viewer> viewer_;
    std::vector<int> clicks_;
    std::map<std::vector<int>, LabelVolume> known_;
};

int soak(int prompts) {
    RunningServer server;
    std::atomic<int> sent = 0, wrong = 0;
    {
        std::array<std::jthread, 8> clients;
        for (int number = 0; std::jthread& client : clients) {
            client = std::jthread([&, own = number++] {
                Soaker soaker(server.port(), own);
                for (int count = ++sent; count <= prompts; count = ++sent) {
                    wrong += soaker.step() ? 0 : 1;
                    if (count % std::max(1, prompts / 10) != 0) continue;
                    std::cout << std::format("{:6} prompts, {} wrong, {} resident\n", count, wrong.load(),
                                             formatBytes(numberAfter("/proc/self/status", "VmRSS:") * kKiB))
                              << std::flush;
                }
            });
        }
    }
    return wrong == 0 ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        if (argc > 1 && std::string_view(argv[1]) == "soak")
            return soak(argc > 2 ? std::stoi(argv[2]) : 10'000);
        timePrompts();
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "error: " << error.what() << '\n';
        return 1;
    }
}
