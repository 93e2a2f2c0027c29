#include "daemon/pipeline/pipeline.h"

#include <gmock/gmock.h>

#include <atomic>
#include <future>

#include "models/model_store.h"
#include "tests/support/files.h"
#include "tests/support/forwarding_backend.h"

namespace facetrackd {
namespace {

using namespace std::chrono_literals;

/// The CPU back end, with a hook before every batch, and a count of its frames.
class HookedBackend final : public test::ForwardingBackend {
 public:
  HookedBackend() : ForwardingBackend(1) {}

  std::unique_ptr<Matcher> make_matcher() override {
    return std::make_unique<HookedMatcher>(ForwardingBackend::make_matcher(), before_batch);
  }

  std::shared_ptr<FrameUploader> open_uploader(double /*load*/) override {
    return std::make_shared<FrameUploader>(*this);
  }

  std::shared_ptr<const Frame> make_frame(Size size, Planes planes,
                                          const FillPlanes& fill) override {
    ++frames_made;
    return ForwardingBackend::make_frame(size, planes, fill);
  }

  std::function<void()> before_batch = [] {};
  std::atomic<int> frames_made = 0;

 private:
  struct HookedMatcher final : Matcher {
    HookedMatcher(std::unique_ptr<Matcher> matcher, std::function<void()> first)
        : inner(std::move(matcher)), hook(std::move(first)) {}

    std::span<const Match> match_in_place(std::span<const Search> searches) override {
      hook();
      return inner->match_in_place(searches);
    }

    std::unique_ptr<Matcher> inner;
    std::function<void()> hook;
  };
};

struct TrackCounter final : CameraListener {
  void on_frame(const FrameStamp& /*stamp*/, const VideoFrame& /*picture*/,
                const TrackUpdate& update) override {
    started += update.started.size();
    ended += update.ended.size();
  }
  void on_offline(const FrameStamp& /*last*/, std::string_view /*reason*/,
                  std::span<const EndedTrack> tracks) override {
    ended += tracks.size();
  }

  std::atomic<std::size_t> started = 0;
  std::atomic<std::size_t> ended = 0;
};

class PipelineTest : public testing::Test {
 protected:
  std::vector<PipelineCamera> looping_camera() const {
    const CameraSettings camera{
        .name = "door",
        .source = {.location = test::sample("Megamind.avi"), .loop = true},
        .detector = {.models = {{find_model(kDefaultCascade)}}, .scan = {.min_size = 100}}};
    return {{camera, {counter}}};
  }

  HookedBackend backend;
  std::shared_ptr<TrackCounter> counter = std::make_shared<TrackCounter>();
};

TEST_F(PipelineTest, ADeviceThatFailsForGoodStillEndsEveryTrack) {
  backend.before_batch = [&] {
    if (counter->started > 0) {
      throw BackendError("an illegal memory access was encountered");
    }
  };
  Pipeline pipeline(backend, looping_camera());
  EXPECT_THROW(pipeline.finish(), BackendError);
  EXPECT_GT(counter->started, 0U);
  EXPECT_EQ(counter->ended, counter->started);
}

TEST_F(PipelineTest, AnIdleCamerasFramesAreNotConverted) {
  constexpr int kFrames = 1000;
  std::string video = "YUV4MPEG2 W64 H48 F25:1 Cmono\n";
  for (int frame = 0; frame < kFrames; ++frame) {
    video += "FRAME\n" + std::string(64 * 48, 'x');
  }
  const test::ScratchFolder folder;
  std::vector<PipelineCamera> cameras = looping_camera();
  cameras.front().settings.source = {.location = folder.write("idle.y4m", video)};
  EXPECT_TRUE(Pipeline(backend, cameras).finish());
  // One a second is watched for faults. After each scan, a queue of them may wait for its result.
  EXPECT_THAT(backend.frames_made, testing::AllOf(testing::Ge(40), testing::Le(kFrames / 4)));
}

TEST_F(PipelineTest, WorkThatHangsShowsAndIdlenessDoesNot) {
  std::promise<void> release;
  backend.before_batch = [released = release.get_future().share()] { released.wait(); };
  {
    const Pipeline idle(backend);
    std::this_thread::sleep_for(20ms);
    EXPECT_EQ(idle.longest_running_work(), 0s);
  }
  const Pipeline pipeline(backend, looping_camera());
  for (int tries = 0; tries < 600 && pipeline.longest_running_work() < 1s; ++tries) {
    std::this_thread::sleep_for(50ms);
  }
  EXPECT_GE(pipeline.longest_running_work(), 1s);
  release.set_value();
}

}  // namespace
}  // namespace facetrackd
