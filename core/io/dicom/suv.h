#pragma once

#include "core/io/dicom/data_set.h"

namespace limn::dicom {

/// Works out what turns a PET series' values into standardised uptake values by body weight, as QIBA's
/// vendor-neutral recipe does.
class SuvFactor {
public:
    /// Takes each file of the series, since the earliest acquisition may be needed.
    void add(const DataSet& data);
    /// Nothing if the tags do not allow it.
    std::optional<double> value() const;

private:
    bool seen_ = false;
    std::optional<double> given_;
    /// Grams for each becquerel injected.
    double perDose_ = 0;
    bool decays_ = false;
    /// In seconds; the times are since midnight.
    double halfLife_ = 0;
    std::optional<double> injection_, start_;
};

}  // namespace limn::dicom
