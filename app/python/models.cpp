#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "app/python/calls.h"
#include "core/edit/layering.h"
#include "core/engine/labelling.h"
#include "core/learn/prediction.h"
#include "core/volume/overlap.h"

namespace limn::python {
namespace {

std::string_view textOf(const nb::bytes& bytes) {
    return {bytes.c_str(), bytes.size()};
}

nb::tuple predict(const Model& model, const std::vector<InputArray>& channels, const Steps& steps,
                  const std::optional<InputArray>& scribbles, Label background, const Resources& resources) {
    Warnings warnings;
    std::optional<Prediction> prediction;
    std::optional<Flattened> flat;
    call(resources, [&](Compute& compute, const std::stop_token& stop) {
        Images images;
        for (const ArrayView& channel : viewsOf(channels, "image"))
            images.push_back(imageOf(channel, steps, stop));
        flat.emplace(prediction.emplace(model, images, compute, Progress{stop}).labels());
        if (!scribbles) return;
        Work work = Work::blank(images[0]->size());
        takeProposal(work, prediction->proposal());
        takeStrokes(work, labelsOf(viewOf(*scribbles, "scribbles"), background, stop));
        const CaseResult result = Labelling(compute, {images[0], work}).result(stop);
        if (result.live.coarse) warnings.push_back(result.report.explanation());
        flat.emplace(result.live.labels);
    });
    if (flat->overlapping > 0) warnings.push_back(flat->explanation(model.labelSet()));
    nb::dict report = reportOf(prediction->report(), prediction->report().reason, warnings);
    report["doubt"] = prediction->doubt();
    return nb::make_tuple(arrayOf(flat->labels, resources), report);
}

}  // namespace

// Paths come as bytes, since they need not be Unicode.
void bindModels(nb::module_& module) {
    nb::class_<Model>(module, "Model")
        .def_static("read",
                    [](const nb::bytes& path) {
                        Model model;
                        call({}, [&, file = textOf(path)](Compute&, const std::stop_token&) {
                            model = Model::read(file);
                        });
                        return model;
                    })
        .def_static("parse",
                    [](const nb::bytes& bytes) {
                        Model model;
                        call({}, [&, content = textOf(bytes)](Compute&, const std::stop_token&) {
                            model = Model::parse(content, "The pickled model");
                        });
                        return model;
                    })
        .def("write",
             [](const Model& model, const nb::bytes& path) {
                 call({}, [&, file = textOf(path)](Compute&, const std::stop_token&) { model.write(file); });
             })
        .def("content",
             [](const Model& model) {
                 const std::string bytes = model.bytes();
                 return nb::bytes(bytes.data(), bytes.size());
             })
        .def("labels",
             [](const Model& model) {
                 std::map<Label, std::string> names;
                 for (const LabelInfo& label : model.labelSet()) {
                     if (!label.objects) names[label.id] = label.name;
                 }
                 return names;
             })
        .def("channels", [](const Model& model) { return model.preparation.images.size(); })
        .def("predict", predict, nb::arg("channels"), nb::arg("steps"), nb::arg("scribbles").none(),
             nb::arg("background"), nb::arg("resources"));
}

}  // namespace limn::python
