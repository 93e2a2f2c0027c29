// Owners of OpenCL's resources. Failures throw BackendError; clean-up never throws.
#pragma once

#include <cstddef>
#include <vector>

#include "gpu/opencl/devices.h"

namespace facetrackd::opencl {

/// An open device. It must outlive all that is made for it.
class Context {
 public:
  explicit Context(Device device);

  const Device& device() const { return device_; }
  cl_context get() const { return context_.get(); }

 private:
  Device device_;
  Owner<cl_context, &Api::clReleaseContext> context_;
};

/// Uninitialised memory that only ever grows, so that a steady load allocates nothing.
class Buffer {
 public:
  Buffer() = default;

  /// A table that kernels only read.
  template <typename T>
  Buffer(const Context& context, const std::vector<T>& values) {
    if (!values.empty()) {
      allocate(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T),
               values.data());
    }
  }

  cl_mem get() const { return memory_.get(); }
  std::size_t capacity() const { return memory_ ? bytes_ : 0; }

  /// The contents are lost if it has to grow.
  void reserve(const Context& context, std::size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE) {
    if (bytes > capacity()) {
      allocate(context, flags, bytes, nullptr);
    }
  }

 private:
  void allocate(const Context& context, cl_mem_flags flags, std::size_t bytes, const void* values);

  Owner<cl_mem, &Api::clReleaseMemObject> memory_;
  std::size_t bytes_ = 0;
};

/// Runs its commands in order.
class Queue {
 public:
  /// The host's view of a buffer, for as long as it lives.
  using Mapping = std::shared_ptr<void>;

  explicit Queue(const Context& context);

  cl_command_queue get() const { return queue_.get(); }
  void wait() const;

  /// These return when the copy, and all before it, is done.
  void write(const Buffer& to, const void* from, std::size_t bytes) const;
  void read(void* to, const Buffer& from, std::size_t bytes, std::size_t offset = 0) const;

  /// For writing all of it. The queue and the buffer must outlive the result.
  Mapping map(const Buffer& buffer) const;

 private:
  Owner<cl_command_queue, &Api::clReleaseCommandQueue> queue_;
};

}  // namespace facetrackd::opencl
