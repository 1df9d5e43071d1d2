#include <format>

#include "core/io/text.h"
#include "core/serve/fields.h"
#include "core/serve/packed_array.h"
#include "core/serve/protocols.h"

namespace limn::serve {
namespace {

constexpr auto kTokenHeader = "X-Lease-Token", kMetaHeader = "X-Meta";

/// One of a client's actions, with all that it sent.
struct Action {
    Client::Refine when(bool otherwise = true) const {
        return Client::Refine{fields.flag("run_prediction", otherwise)};
    }
    bool inside() const { return fields.flag("include_interaction"); }

    Client& client;
    const Request& request;
    const Fields& fields;
    /// Empty unless the route takes one.
    std::string_view array;
    /// For what is made of the array.
    MemoryHold hold;
};

/// From three pairs of a first voxel and the one beyond the last.
Box boxIn(const Fields& fields, const std::string& name) {
    const std::vector<std::int64_t> ends = fields.wholeNumbers(name, 6);
    const Box box{{ends[4], ends[2], ends[0]}, {ends[5], ends[3], ends[1]}};
    if (box.empty())
        throw InputError(std::format("\"{}\" holds no voxel", name),
                         "For each axis, give the first voxel and the one beyond the last");
    return box;
}

Response changeOf(const std::optional<Client::Answer>& answer) {
    nlohmann::json meta{{"ran_prediction", answer.has_value()}, {"bbox", nullptr}};
    Response response{{}, "application/octet-stream"};
    if (answer && !answer->box.empty()) {
        for (const int axis : {2, 1, 0})
            meta["bbox"].push_back({answer->box.low[axis], answer->box.high[axis]});
        response.body = packArray(answer->labels, answer->box);
    }
    if (answer && !answer->warning.empty()) meta["warning"] = answer->warning;
    response.headers[kMetaHeader] = jsonResponse(meta).body;
    return response;
}

Response capabilities() {
    return jsonResponse({
        {"supported_interactions",
         {{"points", true}, {"scribble", true}, {"lasso", true}, {"bbox2d", true}, {"bbox3d", true}}},
        {"supports_initial_label", true},
        {"supports_zero_shot_label_refinement", false},
        {"supports_undo", true},
        {"preferred_scribble_thickness", {2, 2, 2}},
        {"license", "MIT"},
        // These describe the input of nnInteractive's own network. The client needs them to be there.
        {"channel_mapping", nlohmann::json::object()},
        {"num_interaction_channels", 0},
        {"interaction_decay", 1},
        {"inference_session_version", "Limn " LIMN_VERSION},
    });
}

Response setImage(Action& action) {
    const VoxelStream stream = unpackArray(action.array);
    std::optional<Spacing> spacing;
    if (const Fields properties = action.fields.object("image_properties"); properties.has("spacing")) {
        spacing = checkedSpacing(properties.numbers("spacing", 3));
        std::ranges::reverse(*spacing);
    }
    // napari sends this for an image whose spacing it does not know.
    if (spacing == Spacing{1, 1, 1}) spacing.reset();
    std::shared_ptr<const Image> image = imageFrom(stream, spacing, action.hold);
    action.client.open(std::move(image), std::move(action.hold));
    if (!spacing) action.client.tellOfEstimate();
    return jsonResponse({{"original_image_shape", {1, stream.size.z, stream.size.y, stream.size.x}}});
}

// The buffer stays with the client, which may name it before the image.
Response setTargetBuffer(Action& action) {
    const std::vector<std::int64_t> shape = action.fields.wholeNumbers("shape", 3);
    action.client.expectSize(checkedSize(shape[2], shape[1], shape[0]));
    return {};
}

Response addPoint(Action& action) {
    const std::vector<std::int64_t> at = action.fields.wholeNumbers("coordinates", 3);
    return changeOf(action.client.add(action.client.pointAt({at[2], at[1], at[0]}), action.inside(),
                                      action.when(), action.request));
}

Response addBox(Action& action) {
    const Box box = boxIn(action.fields, "bbox_coords").intersected(action.client.geometry().box());
    if (box.empty()) throw InputError("The box lies outside the image", "Draw it within the image");
    return changeOf(action.client.add(Prompt::Area{maskOfBox(box, action.hold)}, action.inside(),
                                      action.when(), action.request));
}

Mask maskIn(Action& action) {
    const Geometry& image = action.client.geometry();
    const Box box =
        action.fields.has("interaction_bbox") ? boxIn(action.fields, "interaction_bbox") : image.box();
    return maskFrom(unpackArray(action.array), box, image, action.hold);
}

template <typename Shape>
Response addMask(Action& action) {
    return changeOf(action.client.add(Shape{maskIn(action)}, action.inside(), action.when(), action.request));
}

Response addFirstLabels(Action& action) {
    return changeOf(action.client.startFrom(maskIn(action), action.when(false), action.request));
}

Response reset(Action& action) {
    action.client.reset();
    return {};
}

enum class Sends : bool { Json, Array };

Route actionRoute(Clients& clients, std::string path, Sends sends, Response (*answer)(Action&)) {
    return {
        Method::Post, std::move(path), [&clients, sends, answer](Request& request) {
            Clients::Visit visit(clients, request.header(kTokenHeader), Clients::Purpose::Action);
            request.log = visit.log();
            const Fields fields =
                sends == Sends::Json ? Fields::of(request) : Fields(request.header(kMetaHeader), kMetaHeader);
            Upload upload = sends == Sends::Array ? request.upload() : Upload{MemoryHold(clients.compute())};
            Action action{visit.client(), request, fields, upload.parts[{}], MemoryHold(clients.compute())};
            return answer(action);
        }};
}

}  // namespace

std::vector<Route> nnInteractiveRoutes(Clients& clients) {
    const auto claim = [&clients](Request&) {
        return jsonResponse({{"lease_token", clients.admit(Clients::Kind::NnInteractive)},
                             {"idle_timeout_seconds", clients.limits().idle.count()},
                             {"liveness_timeout_seconds", clients.limits().silent.count()}});
    };
    const auto lease = [&clients](Request& request) {
        const Clients::Visit visit(clients, request.header(kTokenHeader), Clients::Purpose::Heartbeat);
        return jsonResponse({{"remaining_seconds", visit.idleTimeLeft().count()},
                             {"idle_timeout_seconds", clients.limits().idle.count()}});
    };
    const auto release = [&clients](Request& request) {
        return jsonResponse(
            {{"released", clients.release(request.header(kTokenHeader))}, {"remaining_seconds", 0}});
    };
    return {
        {Method::Get, "/healthz", [](Request&) { return jsonResponse({{"ok", true}}); }},
        {Method::Get, "/capabilities", [](Request&) { return capabilities(); }},
        {Method::Post, "/claim", claim},
        {Method::Post, "/heartbeat", lease},
        {Method::Get, "/lease_status", lease},
        {Method::Post, "/release", release},
        actionRoute(clients, "/set_image", Sends::Array, setImage),
        actionRoute(clients, "/set_target_buffer", Sends::Json, setTargetBuffer),
        actionRoute(clients, "/add_point_interaction", Sends::Json, addPoint),
        actionRoute(clients, "/add_bbox_interaction", Sends::Json, addBox),
        actionRoute(clients, "/add_scribble_interaction", Sends::Array, addMask<Prompt::Line>),
        actionRoute(clients, "/add_lasso_interaction", Sends::Array, addMask<Prompt::Area>),
        actionRoute(clients, "/add_initial_seg_interaction", Sends::Array, addFirstLabels),
        actionRoute(clients, "/predict", Sends::Json,
                    [](Action& it) { return changeOf(it.client.refine(it.request)); }),
        actionRoute(clients, "/undo", Sends::Json,
                    [](Action& it) { return changeOf(it.client.undo(it.request)); }),
        actionRoute(clients, "/reset_interactions", Sends::Json, reset),
        // Limn always searches for the structure's size.
        actionRoute(clients, "/set_do_autozoom", Sends::Json, [](Action&) { return Response{}; }),
    };
}

}  // namespace limn::serve
