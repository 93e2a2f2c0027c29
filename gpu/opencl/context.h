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

  /// `from` must stay as it is until a later call has waited.
  void start_writing(const Buffer& to, const void* from, std::size_t bytes) const;

  /// These return when the copy, and all before it, is done.
  void write(const Buffer& to, const void* from, std::size_t bytes) const;
  void read(void* to, const Buffer& from, std::size_t bytes, std::size_t offset = 0) const;

  /// For writing all of it. The queue and the buffer must outlive the result.
  Mapping map(const Buffer& buffer) const;

 private:
  Owner<cl_command_queue, &Api::clReleaseCommandQueue> queue_;
};

/// Host memory that the device copies from and to directly. Drivers take ordinary memory through a
/// buffer of their own, for which threads wait in turn.
class PinnedMemory {
 public:
  /// Room for so many values. The contents are lost if it has to grow. The queue must outlive this.
  template <typename T>
  T* reserve(const Context& context, const Queue& queue, std::size_t count) {
    if (count * sizeof(T) > buffer_.capacity()) {
      view_.reset();
      buffer_.reserve(context, count * sizeof(T), CL_MEM_ALLOC_HOST_PTR);
    }
    if (!view_) {
      view_ = queue.map(buffer_);
    }
    return static_cast<T*>(view_.get());
  }

 private:
  Buffer buffer_;
  Queue::Mapping view_;
};

}  // namespace facetrackd::opencl
