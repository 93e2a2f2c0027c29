#include "gpu/program_cache.h"

#include <gtest/gtest.h>

#include "tests/support/files.h"

namespace facetrackd::gpu {
namespace {

namespace fs = std::filesystem;

TEST(ProgramCache, FindsOnlyWhatWasStoredUnderTheKey) {
  const test::ScratchFolder folder;
  const std::string program("binary\0code", 11);
  ProgramCache(folder.path() / "new").store("key", program);
  const ProgramCache cache(folder.path() / "new");
  EXPECT_EQ(cache.find("key"), program);
  EXPECT_EQ(cache.find("other"), std::nullopt);
}

TEST(ProgramCache, IgnoresATruncatedEntry) {
  const test::ScratchFolder folder;
  const ProgramCache cache(folder.path());
  cache.store("key", "program");
  const fs::path entry = fs::directory_iterator(folder.path())->path();
  while (fs::file_size(entry) > 0) {
    fs::resize_file(entry, fs::file_size(entry) - 1);
    EXPECT_EQ(cache.find("key"), std::nullopt);
  }
}

TEST(ProgramCache, AnUnusableFolderIsNoError) {
  const test::ScratchFolder folder;
  const ProgramCache cache(folder.write("file", "") / "cache");
  cache.store("key", "program");
  EXPECT_EQ(cache.find("key"), std::nullopt);
}

}  // namespace
}  // namespace facetrackd::gpu
