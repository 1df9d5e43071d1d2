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
    visit("proposals/command", preferences.ownModel);
    visit("files/recent", preferences.recent);
    visit("window/geometry", preferences.windowGeometry);
    visit("window/docks", preferences.dockLayout);
    visit("window/fillOpacity", preferences.fillOpacity);
    visit("window/outlineWidth", preferences.outlineWidth);
}

bool isUsable(const Preferences& preferences) try {
    preferences.compute.settings();
    return preferences.fillOpacity >= 0 && preferences.fillOpacity <= 1 && preferences.outlineWidth >= 0 &&
           preferences.outlineWidth <= Preferences::kWidestOutline;
} catch (const InputError&) {
    return false;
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
    std::map<QString, QVariant> values;
    for (const QString& key : stored.allKeys()) values[key.toLower()] = stored.value(key);
    Preferences preferences;
    QStringList unused;
    forEachEntry(preferences, [&]<typename T>(const char* key, T& member) {
        QVariant value = stored.value(key, values[QString(key).toLower()]);
        if (!value.isValid()) return;
        // An unquoted comma makes a list, as in 1,5G.
        if (!std::is_same_v<T, QStringList> && value.metaType() == QMetaType::fromType<QStringList>())
            value = value.toStringList().join(QString(key).startsWith("compute") ? '.' : ',');
        if (std::is_same_v<T, int> && value.toString().endsWith(".0")) value = value.toString().chopped(2);
        const T usual = member;
        const bool converts = value.convert(QMetaType::fromType<T>());
        if (converts) member = value.value<T>();
        preferences.compute.device = preferences.compute.device.toLower();
        if (converts && isUsable(preferences)) return;
        member = usual;
        unused << key;
    });
    if (!unused.empty()) {
        preferences.warnings.push_back(file.string() + ": The defaults stand in for " +
                                       unused.join(", ").toStdString() +
                                       ", which cannot be used. Set them again.");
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
