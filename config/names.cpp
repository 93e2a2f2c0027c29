#include "config/names.h"

#include <stdexcept>

namespace facetrackd {
namespace {

template <typename Value, std::size_t Count>
std::string_view name_in(const std::array<Named<Value>, Count>& names, Value value) {
  const auto found = std::ranges::find(names, value, &Named<Value>::value);
  if (found == names.end()) {
    throw std::logic_error("a value is missing from config/names.h");
  }
  return found->name;
}

}  // namespace

std::string_view name_of(BackendChoice backend) {
  return name_in(kBackendNames, backend);
}

std::string_view name_of(EventType type) {
  return name_in(kEventTypeNames, type);
}

std::string_view name_of(Pictures pictures) {
  return name_in(kPicturesNames, pictures);
}

}  // namespace facetrackd
