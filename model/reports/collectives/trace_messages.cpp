#include "model/reports/collectives/messages.h"

#include "model/base/errors.h"

#include <boost/container_hash/hash.hpp>

#include <unordered_set>

namespace kernlane {
namespace {

struct MessageHash {
    std::size_t operator()(const Message& message) const
    {
        return boost::hash_value(std::tuple(std::string_view(message.collective), std::string_view(message.dtype),
            std::string_view(message.group), message.bytes.valueOr(0), message.groupSize.valueOr(0)));
    }
};

std::shared_ptr<const TraceMessages> readMessages(
    const Trace& trace, Maybe<std::int64_t> groupSize, const std::stop_token& stop)
{
    const auto result = std::make_shared<TraceMessages>();
    // NOLINTNEXTLINE(modernize-use-transparent-functors): the wrappers have no comparison of their own.
    std::unordered_set<std::reference_wrapper<const Message>, MessageHash, std::equal_to<Message>> known;
    for (LaunchRef ref; ref.source < trace.sourceCount(); ++ref.source) {
        std::optional<MessageReader> reader;
        for (ref.index = 0; ref.index < trace.source(ref.source).launches.size(); ++ref.index) {
            throwIfStopped(stop);
            if (trace.field(ref, &Launch::kind) != LaunchKind::Communication) {
                continue;
            }
            Message message = (reader ? *reader : reader.emplace(trace, ref.source, groupSize)).read(ref.index);
            auto same = known.find(message);
            same = same != known.end() ? same : known.insert(result->distinct.emplace_back(std::move(message))).first;
            result->launches.emplace_back(ref, &same->get());
        }
    }
    result->launches.shrink_to_fit();
    return result;
}

} // namespace

std::shared_ptr<const TraceMessages> messagesOf(
    const Trace& trace, Maybe<std::int64_t> groupSize, const std::stop_token& stop)
{
    const auto read = [&] { return readMessages(trace, groupSize, stop); };
    return groupSize ? read() : trace.derived<std::shared_ptr<const TraceMessages>>(read);
}

} // namespace kernlane
