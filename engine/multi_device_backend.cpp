#include "engine/backend.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

namespace facetrackd {
namespace {

struct PlacedFrame final : Frame {
  PlacedFrame(std::size_t index, std::shared_ptr<const Frame> frame)
      : device(index), inner(std::move(frame)) {}

  Size size() const override { return inner->size(); }

  std::size_t device;
  std::shared_ptr<const Frame> inner;
};

const PlacedFrame& placed(const Frame& frame) {
  return dynamic_cast<const PlacedFrame&>(frame);
}

template <typename Part>
using Parts = std::vector<std::unique_ptr<Part>>;

/// Has each device answer the requests about its own frames, and keeps their order.
template <typename Answer, typename Part, typename Request, typename Ask>
std::vector<Answer> ask_each_device(const Parts<Part>& parts, std::span<const Request> requests,
                                    Ask ask) {
  std::vector<Answer> answers(requests.size());
  for (std::size_t device = 0; device < parts.size(); ++device) {
    std::vector<Request> own;
    std::vector<std::size_t> places;
    for (std::size_t index = 0; index < requests.size(); ++index) {
      if (const PlacedFrame& frame = placed(*requests[index].frame); frame.device == device) {
        own.emplace_back(requests[index]).frame = frame.inner.get();
        places.push_back(index);
      }
    }
    const auto found = std::invoke(ask, *parts[device], own);
    for (std::size_t index = 0; index < found.size(); ++index) {
      answers[places[index]] = found[index];
    }
  }
  return answers;
}

struct MultiDeviceDetector final : Detector {
  Detections detect_in(const Frame& frame, ScanAreas areas) const override {
    return parts[placed(frame).device]->detect_in(*placed(frame).inner, areas);
  }

  const Detector* checker() const override {
    return parts.front()->checker() != nullptr ? this : nullptr;
  }

  std::vector<Detections> check(std::span<const Check> checks) const override {
    return ask_each_device<Detections>(parts, checks, &Detector::check);
  }

  Planes planes() const override { return parts.front()->planes(); }

  Parts<Detector> parts;
};

struct MultiDeviceScorer final : WindowScorer {
  std::vector<WindowScore> score(const Frame& frame, std::span<const Box> boxes) const override {
    return parts[placed(frame).device]->score(*placed(frame).inner, boxes);
  }

  Parts<WindowScorer> parts;
};

struct MultiDeviceMatcher final : Matcher {
  std::span<const Match> match_in_place(std::span<const Search> searches) override {
    matches = ask_each_device<Match>(parts, searches, &Matcher::match_in_place);
    return matches;
  }

  Parts<Matcher> parts;
  std::vector<Match> matches;
};

/// Each device's load. Uploaders share it, since a picture may keep one after the back end has
/// gone.
struct Loads {
  std::mutex mutex;
  std::vector<double> by_device;
};

class DeviceUploader final : public FrameUploader {
 public:
  DeviceUploader(Backend& all, std::shared_ptr<Loads> loads, double load,
                 const Parts<Backend>& devices)
      : FrameUploader(all), loads_(std::move(loads)), load_(load) {
    const std::scoped_lock lock(loads_->mutex);
    device_ = std::ranges::min_element(loads_->by_device) - loads_->by_device.begin();
    inner_ = devices[device_]->open_uploader(load);
    loads_->by_device[device_] += load;
  }

  ~DeviceUploader() override {
    const std::scoped_lock lock(loads_->mutex);
    loads_->by_device[device_] -= load_;
  }

  DeviceUploader(const DeviceUploader&) = delete;
  DeviceUploader& operator=(const DeviceUploader&) = delete;

  std::shared_ptr<const Frame> make_frame(Size size, Planes planes,
                                          const FillPlanes& fill) override {
    return std::make_shared<PlacedFrame>(device_, inner_->make_frame(size, planes, fill));
  }

  std::optional<CudaHandles> decoder_handles() override { return inner_->decoder_handles(); }

  std::shared_ptr<const Frame> adopt(const DevicePicture& picture) override {
    return std::make_shared<PlacedFrame>(device_, inner_->adopt(picture));
  }

  BlockSums sum_blocks(const DevicePicture& picture) override {
    return inner_->sum_blocks(picture);
  }

 private:
  std::shared_ptr<Loads> loads_;
  double load_;
  std::size_t device_ = 0;
  std::shared_ptr<FrameUploader> inner_;
};

class MultiDeviceBackend final : public Backend {
 public:
  explicit MultiDeviceBackend(Parts<Backend> devices) : devices_(std::move(devices)) {
    loads_->by_device.resize(devices_.size());
  }

  std::string description() const override {
    std::string text;
    for (const auto& device : devices_) {
      text += (text.empty() ? "" : " + ") + device->description();
    }
    return text;
  }

  Parallelism parallelism() const override {
    Parallelism total{0, 0, devices_.front()->parallelism().prefers_batches};
    for (const auto& device : devices_) {
      total.scanning_threads += device->parallelism().scanning_threads;
      total.network_threads += device->parallelism().network_threads;
      total.matching_threads += device->parallelism().matching_threads;
    }
    return total;
  }

  std::shared_ptr<const Frame> make_frame(Size size, Planes planes,
                                          const FillPlanes& fill) override {
    const std::size_t device = turn_++ % devices_.size();
    return std::make_shared<PlacedFrame>(device, devices_[device]->make_frame(size, planes, fill));
  }

  std::shared_ptr<FrameUploader> open_uploader(double load) override {
    return std::make_shared<DeviceUploader>(*this, loads_, load, devices_);
  }

  std::unique_ptr<Detector> make_detector(const Model& model,
                                          const ScanSettings& settings) override {
    return on_each<MultiDeviceDetector>(
        [&](Backend& device) { return device.make_detector(model, settings); });
  }

  std::unique_ptr<Matcher> make_matcher() override {
    return on_each<MultiDeviceMatcher>([](Backend& device) { return device.make_matcher(); });
  }

  std::unique_ptr<WindowScorer> make_scorer(std::shared_ptr<const Cascade> cascade) override {
    return on_each<MultiDeviceScorer>([&](Backend& device) { return device.make_scorer(cascade); });
  }

  DeviceReadings readings() const override {
    DeviceReadings all;
    for (const auto& device : devices_) {
      all.merge(device->readings());
    }
    return all;
  }

 private:
  template <typename Whole, typename Make>
  std::unique_ptr<Whole> on_each(Make make) const {
    auto whole = std::make_unique<Whole>();
    for (const auto& device : devices_) {
      whole->parts.push_back(make(*device));
    }
    return whole;
  }

  Parts<Backend> devices_;
  std::shared_ptr<Loads> loads_ = std::make_shared<Loads>();
  std::atomic<std::size_t> turn_ = 0;
};

}  // namespace

std::unique_ptr<Backend> spread_over(std::vector<std::unique_ptr<Backend>> devices) {
  return devices.size() == 1 ? std::move(devices.front())
                             : std::make_unique<MultiDeviceBackend>(std::move(devices));
}

}  // namespace facetrackd
