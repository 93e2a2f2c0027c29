// Sums across a warp, whose 32 lanes must all take part. It is also compiled at run time.
#pragma once

namespace facetrackd::cuda {

inline constexpr int kLanes = 32;
inline constexpr unsigned kAllLanes = 0xffffffffU;

__device__ inline int lane_index() {
  return static_cast<int>(threadIdx.x % kLanes);
}

__device__ inline int warp_index() {
  return static_cast<int>(threadIdx.x / kLanes);
}

__device__ inline int warp_sum(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(kAllLanes, value);
#else
  for (int distance = kLanes / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(kAllLanes, value, distance);
  }
  return value;
#endif
}

/// The sum over this lane and all before it.
template <typename Integer>
__device__ Integer warp_running_sum(Integer value) {
#pragma unroll
  for (int distance = 1; distance < kLanes; distance *= 2) {
    const Integer earlier = __shfl_up_sync(kAllLanes, value, distance);
    value += lane_index() >= distance ? earlier : 0;
  }
  return value;
}

}  // namespace facetrackd::cuda
