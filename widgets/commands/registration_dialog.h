#pragma once

#include "widgets/commands/actions.h"

namespace limn {

/// Beside the views: registers an image to the case's first, moves it by hand, and opens or saves its
/// transform. An image that the case lacks is added once it has a place.
void showRegistration(const Actions& actions, const ImageSource& image);

}  // namespace limn
