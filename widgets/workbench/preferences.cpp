#include "widgets/workbench/preferences.h"

#include <QSettings>

#include "widgets/common/text.h"

namespace limn {
namespace {

constexpr qsizetype kMostRecent = 10;

/// Calls visit(key, member) for everything that is stored.
template <typename Stored, typename Visit>
void forEachEntry(Stored& preferences, const Visit& visit) {
    visit("compute/device", preferences.compute.device);
    visit("compute/gpu", preferences.compute.gpu);
    visit("compute/vramBudget", preferences.compute.vramBudget);
    visit("compute/ramBudget", preferences.compute.ramBudget);
    visit("files/recent", preferences.recent);
    visit("window/geometry", preferences.windowGeometry);
    visit("window/docks", preferences.dockLayout);
    visit("window/fillOpacity", preferences.fillOpacity);
}

}  // namespace

ComputeSettings ComputeChoice::settings() const {
    ComputeSettings parsed;
    if (device == "cpu") {
        parsed.device = DevicePreference::Cpu;
    } else if (device == "cuda") {
        parsed.device = DevicePreference::Cuda;
    } else if (device != "auto") {
        throw InputError("\"" + device.toStdString() + "\" is not a device", "Choose auto, cpu or cuda");
    }
    if (gpu >= 0) parsed.gpu = gpu;
    parsed.vramBudget = MemoryLimit::parse(vramBudget.trimmed().toStdString());
    parsed.ramBudget = MemoryLimit::parse(ramBudget.trimmed().toStdString());
    return parsed;
}

Preferences Preferences::read(const std::filesystem::path& file) {
    const QSettings stored(toText(file), QSettings::IniFormat);
    Preferences preferences;
    forEachEntry(preferences, [&]<typename T>(const char* key, T& member) {
        if (QVariant value = stored.value(key); value.convert(QMetaType::fromType<T>()))
            member = value.value<T>();
    });
    if (!(preferences.fillOpacity >= 0 && preferences.fillOpacity <= 1)) {
        preferences.fillOpacity = Preferences{}.fillOpacity;
    }
    try {
        preferences.compute.settings();
    } catch (const InputError&) {
        preferences.compute = {};
    }
    return preferences;
}

bool Preferences::write(const std::filesystem::path& file) const {
    QSettings stored(toText(file), QSettings::IniFormat);
    stored.setValue("version", kVersion);
    forEachEntry(*this, [&](const char* key, const auto& member) { stored.setValue(key, member); });
    stored.sync();
    return stored.status() != QSettings::AccessError;
}

void Preferences::remember(const QString& path) {
    recent.removeAll(path);
    recent.prepend(path);
    recent = recent.mid(0, kMostRecent);
}

}  // namespace limn
