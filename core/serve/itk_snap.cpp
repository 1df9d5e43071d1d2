#include <vtksys/Base64.h>

#include <format>

#include "core/base/checked.h"
#include "core/io/text.h"
#include "core/serve/fields.h"
#include "core/serve/gzip_voxels.h"
#include "core/serve/protocols.h"

namespace limn::serve {
namespace {

/// That of ITK-SNAP's own server whose protocol this is. ITK-SNAP turns older ones down.
constexpr auto kSnapVersion = "0.1.2";

/// The voxels of an image or a mask, and what is said of them.
struct VoxelForm {
    explicit VoxelForm(Request& request)
        : upload(request.upload()), metadata(part("metadata"), "The metadata") {
        if (metadata.has("components_per_pixel") && metadata.numbers("components_per_pixel", 1)[0] != 1)
            throw InputError("The image has several channels", "Send the one that shows the structure");
        const std::vector<std::int64_t> size = metadata.wholeNumbers("dimensions", 3);
        stream = unzipVoxels(part("file"), checkedSize(size[0], size[1], size[2]));
    }
    VoxelForm(const VoxelForm&) = delete;
    VoxelForm& operator=(const VoxelForm&) = delete;

    const std::string& part(const std::string& name) const {
        if (!upload.parts.contains(name))
            throw InputError(std::format("The request has no part \"{}\"", name),
                             "Send a form with file and metadata");
        return upload.parts.at(name);
    }

    Upload upload;
    Fields metadata;
    VoxelStream stream;
};

bool isForeground(const Request& request) {
    const std::vector<std::string> given = request.values("foreground");
    const std::string word = given.size() == 1 ? lowered(given[0]) : "";
    if (word != "true" && word != "1" && word != "false" && word != "0")
        throw InputError("The query has no usable \"foreground\"", "Give true or false");
    return word == "true" || word == "1";
}

Index3 voxelIn(const Request& request) {
    std::vector<std::string> words;
    for (const char* name : {"point", "x", "y", "z"})
        std::ranges::copy(request.values(name), back_inserter(words));
    Index3 voxel;
    for (int axis = 0; axis < 3; ++axis) {
        const std::optional<std::int64_t> number = words.size() == 3 ? parseWhole(words[axis]) : std::nullopt;
        if (!number)
            throw InputError("The query names no voxel",
                             "Give whole numbers as x, y and z, or point three times");
        voxel[axis] = *number;
    }
    return voxel;
}

Response resultOf(Client& client, Prompt::Shape shape, const Request& request) {
    const Client::Answer answer =
        client.add(std::move(shape), isForeground(request), Client::Refine::Now, request).value();
    const std::string zipped = zipLabels(answer.labels, answer.labels.extentOf(Client::kLabel).box);
    std::string encoded(4 * divideRoundingUp(std::ssize(zipped), 3), '\0');
    vtksysBase64_Encode(reinterpret_cast<const unsigned char*>(zipped.data()), zipped.size(),
                        reinterpret_cast<unsigned char*>(encoded.data()), 0);
    nlohmann::json result{{"status", "success"}, {"result", std::move(encoded)}};
    if (!answer.warning.empty()) result["warning"] = answer.warning;
    return jsonResponse(result);
}

Response takeImage(Clients::Visit& visit, Request& request, MemoryHold& hold) {
    const VoxelForm form(request);
    std::optional<Spacing> spacing;
    if (form.metadata.has("spacing")) spacing = checkedSpacing(form.metadata.numbers("spacing", 3));
    std::shared_ptr<const Image> image = imageFrom(form.stream, spacing, hold);
    visit.client().open(std::move(image), std::move(hold));
    if (!spacing) visit.client().tellOfEstimate();
    return jsonResponse({{"message", "The image is in memory"}});
}

Response takePoint(Clients::Visit& visit, Request& request, MemoryHold& /*hold*/) {
    return resultOf(visit.client(), visit.client().pointAt(voxelIn(request)), request);
}

template <typename Shape>
Response takeMask(Clients::Visit& visit, Request& request, MemoryHold& hold) {
    const VoxelForm form(request);
    const Geometry& image = visit.client().geometry();
    return resultOf(visit.client(), Shape{maskFrom(form.stream, image.box(), image, hold)}, request);
}

Response takeReset(Clients::Visit& visit, Request& /*request*/, MemoryHold& /*hold*/) {
    visit.client().reset();
    return jsonResponse({{"status", "success"}});
}

}  // namespace

std::vector<Route> itkSnapRoutes(Clients& clients) {
    const auto inSession = [&clients](Response (*answer)(Clients::Visit&, Request&, MemoryHold&)) {
        return [&clients, answer](Request& request) {
            Clients::Visit visit(clients, request.id(), Clients::Purpose::Action);
            request.log = visit.log();
            MemoryHold hold(clients.compute());
            return answer(visit, request, hold);
        };
    };
    const auto start = [&clients](Request&) {
        return jsonResponse({{"session_id", clients.admit(Clients::Kind::ItkSnap)}});
    };
    const auto end = [&clients](Request& request) {
        return jsonResponse(
            {{"message", clients.release(request.id()) ? "Session ended" : "Invalid session"}});
    };
    const auto models = [](Request&) {
        const nlohmann::json model{{"id", "Limn"},
                                   {"dimensions", 3},
                                   {"channels", {1}},
                                   {"interactions", {"point", "scribble", "lasso"}}};
        return jsonResponse({{"models", nlohmann::json::array({model})}});
    };
    const std::vector<Route> plain{
        {Method::Get, "/status",
         [](Request&) { return jsonResponse({{"status", "ok"}, {"version", kSnapVersion}}); }},
        {Method::Get, "/models", models},
        {Method::Get, "/start_session", start},
        // Whichever model is named, there is one.
        {Method::Get, "/start_session/:id", start},
        {Method::Post, "/upload_raw/:id", inSession(takeImage)},
        {Method::Get, "/process_point_interaction/:id", inSession(takePoint)},
        {Method::Post, "/process_scribble_interaction/:id", inSession(takeMask<Prompt::Line>)},
        {Method::Post, "/process_lasso_interaction/:id", inSession(takeMask<Prompt::Area>)},
        {Method::Get, "/reset_interactions/:id", inSession(takeReset)},
        {Method::Get, "/end_session/:id", end},
    };
    std::vector<Route> routes = plain;
    for (const Route& route : plain) routes.push_back({route.method, "/v2" + route.path, route.answer});
    return routes;
}

}  // namespace limn::serve
