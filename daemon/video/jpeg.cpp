#include "daemon/video/jpeg.h"

#include <turbojpeg.h>

#include <bit>
#include <memory>
#include <stdexcept>

namespace facetrackd {

std::string encode_jpeg(ColourView picture, int quality) {
  constexpr TJPF kLayout = std::endian::native == std::endian::little ? TJPF_BGRX : TJPF_XRGB;
  const std::unique_ptr<void, decltype(&tjDestroy)> encoder(tjInitCompress(), tjDestroy);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  const bool has_worked =
      encoder &&
      tjCompress2(encoder.get(), reinterpret_cast<const unsigned char*>(picture.pixels),
                  picture.size.width, static_cast<int>(picture.stride * sizeof(*picture.pixels)),
                  picture.size.height, kLayout, &bytes, &size, TJSAMP_420, quality, 0) == 0;
  const std::unique_ptr<unsigned char, decltype(&tjFree)> owned(bytes, tjFree);
  if (!has_worked) {
    throw std::runtime_error(std::string("cannot encode a JPEG: ") + tjGetErrorStr2(encoder.get()));
  }
  return {bytes, bytes + size};
}

}  // namespace facetrackd
