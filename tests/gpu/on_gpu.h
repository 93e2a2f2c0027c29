#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <memory>

#include "gpu/cuda_backend.h"

namespace facetrackd::test {

/// Skips without a GPU, unless $FACETRACKD_REQUIRE_GPU is set.
class OnGpu : public testing::Test {
 protected:
  void SetUp() override {
    try {
      cuda = make_cuda_backend();
    } catch (const BackendError& error) {
      ASSERT_EQ(std::getenv("FACETRACKD_REQUIRE_GPU"), nullptr) << error.what();
      GTEST_SKIP() << error.what();
    }
  }

  std::unique_ptr<Backend> cuda;
  std::unique_ptr<Backend> reference = make_reference_backend();
};

}  // namespace facetrackd::test
