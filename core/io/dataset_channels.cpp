#include "core/io/dataset_channels.h"

#include <algorithm>
#include <format>

#include "core/io/arrays/array_formats.h"
#include "core/io/case_images.h"
#include "core/io/image_names.h"
#include "core/io/text.h"

namespace limn {
namespace {

/// The series to read, of a study that has several. Without a choice it is the one that its labels were drawn
/// on, or else the largest, provided that the others line up with it.
std::optional<int> seriesOf(const DatasetCase& one, const DatasetRequest& request,
                            const std::stop_token& stop) {
    const std::vector<SeriesSummary> all = listSeries(one.study, Thumbnails::No, {stop});
    if (all.size() == 1) return std::nullopt;
    if (request.series || one.series) return request.series ? request.series : one.series;
    // An image's arrays of labels come after it, and are no rivals.
    const auto namesLabels = [](const SeriesSummary& series) {
        return NameWords(std::filesystem::path(series.description).filename().string()).nameLabels();
    };
    if (isArrayPath(one.study) && std::all_of(all.begin() + 1, all.end(), namesLabels)) return all[0].number;
    if (const std::optional<int> drawnOn = seriesDrawnOn(one.labelFiles, all)) return drawnOn;
    const SeriesSummary& largest =
        *std::ranges::max_element(all, {}, [](const auto& series) { return series.size.count(); });
    const bool lineUp = !largest.frameOfReference.empty() &&
                        std::ranges::count(all, largest.frameOfReference, &SeriesSummary::frameOfReference) ==
                            std::ssize(all);
    return lineUp ? std::optional(largest.number) : std::nullopt;
}

std::vector<std::string> imageNamesIn(const std::vector<Study>& channels) {
    std::vector<std::string> names(channels.size());
    std::ranges::transform(channels, names.begin(), &Study::imageName);
    return names;
}

/// nnU-Net's numbers say nothing of what an image shows.
bool saysNothing(const std::string& name) {
    return name.empty() || parseWhole(name) || name.starts_with("Channel ");
}

enum class Rest : bool { Refused, InOrder };

/// For each wanted name, the number of the image that goes there.
std::vector<std::size_t> matched(const std::vector<std::string>& own, const std::vector<std::string>& wanted,
                                 Rest rest) {
    std::vector<std::size_t> places(wanted.size(), own.size());
    const auto take = [&](const auto& suits) {
        for (std::size_t place = 0; place < wanted.size(); ++place) {
            for (std::size_t image = 0; image < own.size() && places[place] == own.size(); ++image) {
                if (std::ranges::count(places, image) == 0 && suits(own[image], wanted[place]))
                    places[place] = image;
            }
        }
    };
    take([](const std::string& a, const std::string& b) { return lowered(a) == lowered(b); });
    take([](const std::string& a, const std::string& b) { return channelKeyOf(a) == channelKeyOf(b); });
    take([&](const std::string& a, const std::string& b) {
        if (rest == Rest::InOrder && !areOtherChannels(a, b)) return true;
        throw InputError(
            std::format("It has no image for the channel {}, as it has {}", b, joined(own, ", ")),
            rest == Rest::InOrder
                ? "Give --channel the images' own names, in any order"
                : "Name the images alike, or name every channel with --channel to take them in their order");
    });
    return places;
}

}  // namespace

std::vector<Study> channelsOf(const DatasetCase& one, const DatasetRequest& request,
                              const Progress& progress) {
    StudyChoice choice{seriesOf(one, request, progress.stop), 1, one.storedSize, one.framesAre, true};
    std::vector<Study> channels{openStudy(one.study, choice, progress)};
    channels[0].imageName = one.imageName;
    while (std::ssize(channels) < channels[0].channelCount()) {
        choice.frame = channels[0].time.frameOf(0, static_cast<int>(channels.size())) + 1;
        channels.push_back(openStudy(one.study, choice, {progress.stop}));
    }

    std::vector<ImageSource> sources;
    if (channels[0].seriesCount > 1 && !request.series)
        sources = companionsWithin(channels[0], {progress.stop});
    sources.insert(sources.end(), one.images.begin(), one.images.end());
    std::vector<CaseImage> images;
    std::ranges::transform(channels, std::back_inserter(images), firstImageOf);
    for (const ImageSource& source : sources) {
        const auto isThis = [&](const CaseImage& held) { return isSameImage(held.source, source); };
        if (std::ranges::any_of(images, isThis) || (request.series && source.path == channels[0].path))
            continue;
        Study channel = channels[0];
        channel.warnings.clear();
        images.push_back(readCaseImage(source, channels[0], images, channel.warnings, {progress.stop}));
        channel.image = images.back().voxels;
        channel.inTime = images.back().inTime;
        channels.push_back(std::move(channel));
    }
    const bool named = std::ssize(channels) > channels[0].channelCount() || !one.imageName.empty();
    for (std::size_t i = 0; i < channels.size(); ++i) {
        channels[i].imageName = named ? images[i].name() : "";
        if (one.labels) channels[i] = channels[i].withSpacing(one.labels->second.spacing());
    }
    return channels;
}

ChannelOrder::ChannelOrder(const std::vector<Study>& channels, const DatasetRequest& request)
    : images_(imageNamesIn(channels)), declared_(request.declaredChannels) {
    for (const std::string_view name : split(request.channel, images_.size() > 1 ? "," : ""))
        given_.emplace_back(trimmed(name));
    if (images_.size() == 1 || given_.empty()) return;
    if (given_.size() == images_.size()) {
        const std::vector<std::string> own = images_;
        std::ranges::transform(matched(own, given_, Rest::InOrder), images_.begin(),
                               [&](std::size_t image) { return own[image]; });
    } else if (given_.size() == 1 && std::ranges::count(images_, channelKeyOf(given_[0]), channelKeyOf) > 0) {
        given_.clear();  // it only repeats what one of them is called
    } else if (given_.size() > 1 || (!std::ranges::all_of(images_, saysNothing))) {
        throw InputError(
            std::format("--channel gives {}, and it has {} channels", counted(std::ssize(given_), "name"),
                        images_.size()),
            images_[0].empty() ? "Name each" : "Name each, as in --channel " + joined(images_, ","));
    }
}

std::vector<Study> ChannelOrder::arranged(const std::vector<Study>& channels) const {
    if (channels.size() != images_.size()) {
        throw InputError(std::format("It has {}, and the first case has {}",
                                     counted(std::ssize(channels), "channel"), images_.size()),
                         "Give every case the same channels");
    }
    if (channels.size() == 1) {
        const std::string &own = channels[0].imageName.empty() ? channels[0].modality : channels[0].imageName,
                          &wanted = given_.empty() ? images_[0] : given_[0];
        if (areOtherChannels(own, wanted))
            throw InputError(std::format("Its image is {}, and the channel is {}", own, wanted),
                             "Leave such cases out, or give --channel a name that suits all, such as image");
    }
    if (channels.size() == 1 || images_[0].empty()) return channels;
    std::vector<Study> ordered;
    for (const std::size_t image :
         matched(imageNamesIn(channels), images_, Rest{given_.size() == images_.size()}))
        ordered.push_back(channels[image]);
    return ordered;
}

std::vector<std::string> ChannelOrder::names(const std::set<std::string>& modalities,
                                             Warnings& warnings) const {
    std::vector<std::string> names;
    if (given_.size() == images_.size()) {
        for (std::size_t i = 0; images_.size() > 1 && i < images_.size(); ++i) {
            if (!saysNothing(images_[i]) && channelKeyOf(images_[i]) != channelKeyOf(given_[i]))
                names.push_back(given_[i] + " holds " + images_[i]);
        }
        if (!names.empty())
            warnings.push_back("These channels were taken in their order, as no image has their names: " +
                               joined(names, ", ") + ".");
        return given_;
    }
    if (given_.empty() && declared_.size() == images_.size()) return declared_;
    if (given_.empty() && !images_[0].empty()) {
        for (const std::string& name : images_) names.push_back(channelKeyOf(name) == "ct" ? "CT" : name);
        return names;
    }
    std::string channel = !given_.empty() ? given_[0] : (modalities.size() == 1 ? *modalities.begin() : "");
    if (channel.empty()) {
        channel = "image";
        warnings.emplace_back(
            "The studies do not state one modality, so dataset.json calls the channel \"image\". For CT, "
            "name it CT (--channel CT): nnU-Net normalises that differently.");
    }
    for (std::size_t i = 0; i < images_.size(); ++i)
        names.push_back(images_.size() == 1 || channel == "CT" ? channel : std::format("{}_{}", channel, i));
    return names;
}

}  // namespace limn
