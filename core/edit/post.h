#pragma once

#include <functional>

namespace limn {

/// Queues a call for the thread that owns the document, and returns without making it. Any thread may
/// call it, until the object that was given it has been destroyed.
using Post = std::function<void(std::function<void()>)>;

}  // namespace limn
