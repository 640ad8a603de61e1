#pragma once

#include "app/open_request.h"

namespace kernlane {

class MainWindow;

/// Waits until the window shows what was asked for, and saves it. Throws if it cannot show that.
void saveScreenshot(MainWindow& window, const OpenRequest& request);

} // namespace kernlane
