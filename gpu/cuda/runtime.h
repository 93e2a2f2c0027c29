// Owners of CUDA resources. Failures throw BackendError; clean-up never throws.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace facetrackd::cuda {

/// Throws BackendError, saying what we were `doing`, unless `status` is success.
void check(cudaError_t status, std::string_view doing);

/// The device that was current at construction. Every thread must select it before using it.
class HomeDevice {
 public:
  HomeDevice() { check(cudaGetDevice(&number_), "finding the GPU"); }

  int number() const { return number_; }
  void select() const { check(cudaSetDevice(number_), "selecting the GPU"); }

 private:
  int number_ = 0;
};

class Stream {
 public:
  enum class Priority { kNormal, kUrgent };

  explicit Stream(Priority priority = Priority::kNormal);

  cudaStream_t get() const { return stream_.get(); }
  void wait() const { check(cudaStreamSynchronize(get()), "running kernels"); }

  /// Starts a copy between any two of host and device memory.
  template <typename T>
  void copy(T* to, const T* from, std::size_t count) const {
    check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, get()), "copying");
  }

 private:
  struct Destroy {
    void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
  };
  std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Destroy> stream_;
};

struct DeviceMemory {
  static void* allocate(std::size_t bytes);
  void operator()(void* memory) const { cudaFree(memory); }
};

/// Host memory that the GPU can copy without the CPU's help.
struct PinnedMemory {
  static void* allocate(std::size_t bytes);
  void operator()(void* memory) const { cudaFreeHost(memory); }
};

/// Uninitialised memory that only ever grows, so that a steady load allocates nothing.
template <typename T, typename Memory>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  T* data() const { return memory_.get(); }
  std::size_t capacity() const { return capacity_; }

  /// The contents are lost if it has to grow.
  void reserve(std::size_t count) {
    if (count > capacity_) {
      capacity_ = 0;
      memory_.reset();
      memory_.reset(static_cast<T*>(Memory::allocate(count * sizeof(T))));
      capacity_ = count;
    }
  }

 private:
  std::unique_ptr<T, Memory> memory_;
  std::size_t capacity_ = 0;
};

template <typename T>
using DeviceBuffer = Buffer<T, DeviceMemory>;
template <typename T>
using PinnedBuffer = Buffer<T, PinnedMemory>;

/// A table that any stream may read as soon as this returns.
template <typename T>
DeviceBuffer<T> upload(std::span<const T> values) {
  DeviceBuffer<T> buffer;
  if (!values.empty()) {
    buffer.reserve(values.size());
    const Stream stream;
    stream.copy(buffer.data(), values.data(), values.size());
    stream.wait();
  }
  return buffer;
}

template <typename T>
DeviceBuffer<T> upload(const std::vector<T>& values) {
  return upload(std::span(values));
}

}  // namespace facetrackd::cuda
