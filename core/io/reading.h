#pragma once

namespace limn {

/// How a file's images become slices and frames.
enum class Reading : bool {
    ByMeaning,
    /// Each stored image is the next slice. Stored work may lie on such a grid.
    AsStored
};

}  // namespace limn
