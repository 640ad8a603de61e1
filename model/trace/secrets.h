#pragma once

namespace kernlane {

struct Source;

/// Cleans the texts outside records and notices: event and track names, test messages, versions and launch settings.
void removeSecrets(Source& source);

} // namespace kernlane
