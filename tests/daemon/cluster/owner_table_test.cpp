#include "daemon/cluster/owner_table.h"

#include <gmock/gmock.h>

namespace facetrackd::cluster {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Pods of an earlier release write this during an upgrade.
constexpr const char* kVersion1 =
    R"({"capacity":1000,"former":{"shop-3":1798000000},"is_even":false,"pods":{"shop-0":)"
    R"({"cameras":{"door":1798000001,"till":1798000004},"leaving":{"till":"shop-2"},)"
    R"("leaving_since":1798000007,"run":"5f0c"}},"revision":1798000009,"version":1})";

TEST(OwnerTable, ReadsAndWritesVersion1) {
  const OwnerTable table{.revision = 1798000009,
                         .is_even = false,
                         .capacity = 1000,
                         .pods = {{"shop-0",
                                   {.run = "5f0c",
                                    .cameras = {{"door", 1798000001}, {"till", 1798000004}},
                                    .leaving = {{"till", "shop-2"}},
                                    .leaving_since = 1798000007}}},
                         .former = {{"shop-3", 1798000000}}};
  EXPECT_EQ(parse_table(kVersion1), table);
  EXPECT_EQ(table_text(table), kVersion1);
  EXPECT_EQ(parse_table(""), OwnerTable());
}

TEST(OwnerTable, RefusesANewerOrDamagedOne) {
  EXPECT_THAT([] { parse_table(R"({"version":2})"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("newer release")));
  for (const char* text : {"{", "[]", R"({"version":1})"}) {
    EXPECT_THAT([&] { parse_table(text); },
                ThrowsMessage<std::runtime_error>(HasSubstr("damaged")));
  }
}

}  // namespace
}  // namespace facetrackd::cluster
