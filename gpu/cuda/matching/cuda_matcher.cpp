#include "gpu/cuda/matching/cuda_matcher.h"

#include <algorithm>
#include <bit>

namespace facetrackd::cuda {

std::span<const Match> CudaMatcher::match_in_place(std::span<const Search> searches) {
  const std::size_t count = searches.size();
  if (count == 0) {
    return {};
  }
  device_.select();
  const std::size_t room = std::bit_ceil(std::max<std::size_t>(count, 64));
  searches_.reserve(room);
  matches_.reserve(room);

  DeviceSearch* job = searches_.data();
  for (const Search& search : searches) {
    job->luma = luma_of(*search.frame);
    job->search = search;
    if (search.target != nullptr) {
      job->target = *search.target;
    }
    ++job;
  }
  launch_matching(searches_.data(), static_cast<int>(count), tables_.data(), matches_.data(),
                  stream_);
  stream_.wait();
  return {matches_.data(), count};
}

}  // namespace facetrackd::cuda
