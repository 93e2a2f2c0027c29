#include "gpu/cuda/cuda_matcher.h"

#include <algorithm>
#include <bit>

namespace facetrackd::cuda {

std::vector<Match> CudaMatcher::match(std::span<const Search> searches) {
  const std::size_t count = searches.size();
  if (count == 0) {
    return {};
  }
  const std::size_t room = std::bit_ceil(std::max<std::size_t>(count, 64));
  staged_searches_.reserve(room);
  searches_.reserve(room);
  matches_.reserve(room);
  staged_matches_.reserve(room);

  std::ranges::transform(searches, staged_searches_.data(), [](const Search& search) {
    return DeviceSearch{luma_of(*search.frame), search};
  });
  stream_.copy(searches_.data(), staged_searches_.data(), count);
  launch_matching(searches_.data(), static_cast<int>(count), tables_.data(), matches_.data(),
                  stream_);
  stream_.copy(staged_matches_.data(), matches_.data(), count);
  stream_.wait();
  return {staged_matches_.data(), staged_matches_.data() + count};
}

}  // namespace facetrackd::cuda
