#include "gpu/opencl/devices.h"

#include <CL/cl_ext.h>

#include <algorithm>
#include <array>
#include <utility>

namespace facetrackd::opencl {
namespace {

template <typename Value>
Value fact(cl_device_id device, cl_device_info name) {
  return value_from<Value>(api().clGetDeviceInfo, device, name);
}

std::string text(cl_device_id device, cl_device_info name) {
  return text_from(api().clGetDeviceInfo, device, name);
}

bool has_extension(cl_device_id device, const char* name) {
  return text(device, CL_DEVICE_EXTENSIONS).find(name) != std::string::npos;
}

std::string obstacle_of(cl_device_id device) {
  if (const std::string version = text(device, CL_DEVICE_OPENCL_C_VERSION);
      version < "OpenCL C 1.2") {
    return "it has " + version + ", and 1.2 is needed";
  }
  const bool has_longs =
      text(device, CL_DEVICE_PROFILE) == "FULL_PROFILE" || has_extension(device, "cles_khr_int64");
  const auto needs = std::to_array<std::pair<bool, const char*>>(
      {{fact<cl_bool>(device, CL_DEVICE_AVAILABLE) != 0, "it is not available"},
       {fact<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != 0, "it has no compiler"},
       {fact<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) != 0, "it is big-endian"},
       {has_longs, "it has no 64-bit integers"},
       {(fact<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_ROUND_TO_NEAREST) !=
            0,
        "it does not round to nearest, so its boxes would not be exact"},
       {fact<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE) >= kLocalBytes,
        "it has under 32 KB of local memory"}});
  for (const auto& [is_met, obstacle] : needs) {
    if (!is_met) {
      return obstacle;
    }
  }
  return "";
}

Device describe(cl_platform_id platform, cl_device_id id) {
  Device device{{text(id, CL_DEVICE_NAME),
                 text_from(api().clGetPlatformInfo, platform, CL_PLATFORM_NAME) + " " +
                     text(id, CL_DRIVER_VERSION),
                 (fact<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
                 fact<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0, obstacle_of(id)},
                id,
                static_cast<int>(fact<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS)),
                static_cast<int>(std::min(
                    fact<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                    fact<std::array<std::size_t, 8>>(id, CL_DEVICE_MAX_WORK_ITEM_SIZES)[0])),
                static_cast<std::int64_t>(fact<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE))};
  // Only the energy meter asks for it.
  if (has_extension(id, "cl_khr_pci_bus_info")) {
    const auto bus = fact<std::array<int, 4>>(id, CL_DEVICE_PCI_BUS_INFO_KHR);
    device.address = {bus[0], bus[1], bus[2]};
  }
  return device;
}

/// A driver without devices reports an error, which counts as none.
template <typename Id, typename Function, typename... Arguments>
std::vector<Id> listed(Function* function, Arguments... arguments) {
  constexpr cl_uint kMost = 64;
  std::vector<Id> ids(kMost);
  cl_uint count = 0;
  const bool is_listed = function(arguments..., kMost, ids.data(), &count) == CL_SUCCESS;
  ids.resize(is_listed ? std::min(count, kMost) : 0);
  return ids;
}

}  // namespace

std::vector<Device> find_devices() {
  std::vector<Device> devices;
  for (cl_platform_id platform : listed<cl_platform_id>(api().clGetPlatformIDs)) {
    for (cl_device_id id :
         listed<cl_device_id>(api().clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      devices.push_back(describe(platform, id));
    }
  }
  // A GPU with memory of its own is nearly always the faster.
  std::ranges::stable_sort(devices, {}, [](const Device& device) {
    return std::array{!device.obstacle.empty(), !device.is_gpu, device.shares_memory};
  });
  return devices;
}

}  // namespace facetrackd::opencl
