#include "gpu/opencl/context.h"

#include <utility>

namespace facetrackd::opencl {

Context::Context(Device device)
    : device_(std::move(device)),
      context_(created("opening the device", api().clCreateContext, nullptr, 1, &device_.id,
                       nullptr, nullptr)) {}

void Buffer::allocate(const Context& context, cl_mem_flags flags, std::size_t bytes,
                      const void* values) {
  memory_.reset();
  memory_.reset(created("reserving memory", api().clCreateBuffer, context.get(), flags, bytes,
                        const_cast<void*>(values)));
  bytes_ = bytes;
}

Queue::Queue(const Context& context)
    : queue_(created("opening a queue", api().clCreateCommandQueue, context.get(),
                     context.device().id, 0)) {}

void Queue::wait() const {
  check(api().clFinish(get()), "running kernels");
}

void Queue::start_writing(const Buffer& to, const void* from, std::size_t bytes) const {
  check(api().clEnqueueWriteBuffer(get(), to.get(), CL_FALSE, 0, bytes, from, 0, nullptr, nullptr),
        "copying to the device");
}

void Queue::write(const Buffer& to, const void* from, std::size_t bytes) const {
  // A blocking write promises only that `from` is free again.
  start_writing(to, from, bytes);
  wait();
}

void Queue::read(void* to, const Buffer& from, std::size_t bytes, std::size_t offset) const {
  // With NVIDIA's driver, a blocking read that waits for kernels holds up all other queues.
  wait();
  check(
      api().clEnqueueReadBuffer(get(), from.get(), CL_TRUE, offset, bytes, to, 0, nullptr, nullptr),
      "copying from the device");
}

Queue::Mapping Queue::map(const Buffer& buffer) const {
  return {created("mapping memory", api().clEnqueueMapBuffer, get(), buffer.get(), CL_TRUE,
                  CL_MAP_WRITE_INVALIDATE_REGION, 0, buffer.capacity(), 0, nullptr, nullptr),
          [queue = get(), memory = buffer.get()](void* view) {
            api().clEnqueueUnmapMemObject(queue, memory, view, 0, nullptr, nullptr);
            api().clFinish(queue);
          }};
}

}  // namespace facetrackd::opencl
