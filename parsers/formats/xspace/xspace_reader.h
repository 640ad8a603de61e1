#pragma once

#include "parsers/format.h"

namespace kernlane::xspace {

/// XProf's `*.xplane.pb`, from JAX, TensorFlow and PyTorch/XLA.
Format format();

} // namespace kernlane::xspace
