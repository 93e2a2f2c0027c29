// A unit, two rows and four channels at a time. Each lane is a cell, and holds both rows as a pair
// of int16, so that one instruction multiplies two taps.

#include <algorithm>

#include "base/simd/scratch.h"
#include "base/simd/targets.h"
#include "detection/network/simd/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "detection/network/simd/layer.cpp"
#include <hwy/foreach_target.h>
// Only after that:
#include "detection/network/simd/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace facetrackd::cpu::HWY_NAMESPACE {
namespace {

using Word = std::int32_t;

/// A larger map is prefetched. For a crop's, planning that would take longer than the products.
constexpr int kMostCachedBytes = 128 << 10;

struct LayerScratch {
  Scratch<std::uint32_t> input_rows;
  Scratch<Word> mixed;
  Scratch<Word> filtered;
};

HWY_INLINE I32 load_words(const std::uint32_t* words) {
  return hn::BitCast(kI32, hn::Load(kU32, words));
}

/// The low half of each lane from `low`, and the high half from `high`.
HWY_INLINE I32 join_halves(I32 low, I32 high) {
  return hn::BitCast(kI32, hn::OddEven(hn::BitCast(kI16, high), hn::BitCast(kI16, low)));
}

/// Clamps the int16 of both to bytes, and puts those of `high` above those of `low`.
HWY_INLINE I32 join_bytes(I32 low, I32 high) {
  const I16 least = hn::Zero(kI16);
  const I16 most = hn::Set(kI16, 255);
  return hn::BitCast(kI32, hn::Clamp(hn::BitCast(kI16, low), least, most) |
                               hn::ShiftLeft<8>(hn::Clamp(hn::BitCast(kI16, high), least, most)));
}

HWY_INLINE I32 larger_bytes(I32 a, I32 b) {
  return hn::BitCast(kI32, hn::Max(hn::BitCast(kU8, a), hn::BitCast(kU8, b)));
}

/// Two bytes into each lane, as int16.
HWY_INLINE I32 load_byte_pairs(const std::uint8_t* bytes) {
  return hn::BitCast(
      kI32, hn::PromoteTo(kU16, hn::LoadU(hn::Rebind<std::uint8_t, decltype(kU16)>(), bytes)));
}

/// Brings one share of a map's next rows into the L2 cache, a little with each vector of a row.
/// Large maps do not stay there, and the processor's own prefetching comes too late.
class Prefetcher {
 public:
  HWY_INLINE Prefetcher(const QuadMap& map, int y, int rows, int share, int shares, int vectors) {
    if (map.words != nullptr && y + rows <= map.size.height) {
      const int bytes = static_cast<int>(sizeof(Word) * map.row_words()) * rows / shares;
      next_ = reinterpret_cast<const char*>(map.row(y)) + share * bytes;
      step_ = bytes / vectors;
    }
  }

  HWY_INLINE void advance() {
    __builtin_prefetch(next_, 0, 2);
    next_ += step_;
  }

 private:
  const char* next_ = reinterpret_cast<const char*>(this);
  int step_ = 0;
};

template <typename Products>
class LayerRun {
 public:
  LayerRun(const LayerTask& task, LayerScratch& scratch)
      : task_(task),
        width_(task.input.size.width),
        pitch_(task.input.pitch()),
        channels_(static_cast<int>(task.channels.size())),
        is_large_(task.input.size.area() * channels_ > kMostCachedBytes),
        mixed_pitch_(pitch_ + kMostCellLanes),
        input_rows_(scratch.input_rows.take(2 * task.input.row_words())),
        mixed_(scratch.mixed.take((2 * channels_ + 1) * mixed_pitch_) + kMostCellLanes),
        filtered_(scratch.filtered.take(kChannelBlock * pitch_)) {}

  std::vector<Cell> run(int first, int end) {
    std::vector<Cell> cells;
    for (int pair = first; pair <= end; ++pair) {
      const std::uint32_t* upper = input_row(2 * pair - 1, input_rows_);
      const std::uint32_t* lower = input_row(2 * pair, input_rows_ + task_.input.row_words());
      // A quad is filtered one turn late, since loads that span recent stores wait for them.
      for (int channel = 0; channel <= channels_; channel += 4) {
        if (channel < channels_) {
          mix(upper, lower, pair, channel);
        }
        if (pair > first && channel > 0) {
          finish_quad(pair - 1, channel - 4);
        }
      }
      if (pair > first && task_.is_head) {
        collect(pair - 1, cells);
      }
    }
    return cells;
  }

 private:
  /// A channel's pointwise results for rows 2 * pair - 1 and 2 * pair.
  Word* mixed(int pair, int channel) const {
    return mixed_ + (2 * channel + pair % 2) * mixed_pitch_;
  }

  /// Null for one outside.
  const std::uint32_t* input_row(int y, std::uint32_t* room) const {
    if (y < 0 || y >= task_.input.size.height) {
      return nullptr;
    }
    if (!task_.stem.empty()) {
      stem_row(y, room);
      return room;
    }
    if (task_.added.words != nullptr) {
      added_row(y, room);
      return room;
    }
    return task_.input.row(y);
  }

  HWY_NOINLINE void stem_row(int y, std::uint32_t* to) const {
    const auto [luma, chroma] = task_.picture;
    const PackedStemChannel* const stem = task_.stem.data();
    const int pitch = pitch_;
    for (int x = 0, width = width_; x < width; x += kWideLanes) {
      const std::uint8_t* top = &luma.at(2 * x, 2 * y - 1);
      const std::uint8_t* middle = top + luma.stride;
      const std::uint8_t* bottom = middle + luma.stride;
      const std::uint8_t* colour = &chroma.at(2 * x, y);
      const I32 samples[] = {
          load_byte_pairs(top - 1),
          load_byte_pairs(middle - 1),
          load_byte_pairs(bottom - 1),
          join_halves(hn::ShiftRight<16>(load_byte_pairs(top)), load_byte_pairs(middle)),
          load_byte_pairs(bottom),
          load_byte_pairs(colour - chroma.stride - 2),
          load_byte_pairs(colour - chroma.stride),
          load_byte_pairs(colour - 2),
          load_byte_pairs(colour)};
      for (int quad = 0; quad < kChannelBlock / 4; ++quad) {
        I32 sums[4] = {};
        HWY_UNROLL(4)
        for (int index = 0; index < 4; ++index) {
          const PackedStemChannel& channel = stem[4 * quad + index];
          I32 sum = hn::Set(kI32, channel.offset);
          HWY_UNROLL(9)
          for (int pair = 0; pair < 9; ++pair) {
            sum = Products::add_pairs(sum, samples[pair], hn::Set(kI32, channel.pairs[pair]));
          }
          sums[index] = sum * hn::Set(kI32, channel.scale) + hn::Set(kI32, channel.bias);
        }
        const I32 bytes = join_bytes(join_halves(hn::ShiftRight<16>(sums[0]), sums[2]),
                                     join_halves(hn::ShiftRight<16>(sums[1]), sums[3]));
        hn::Store(hn::BitCast(kU32, bytes), kU32, to + quad * pitch + x);
      }
    }
  }

  void added_row(int y, std::uint32_t* to) const {
    const hn::ScalableTag<std::uint64_t> wide;
    for (int quad = 0; quad < task_.input.quads; ++quad) {
      const std::uint32_t* fine = task_.input.row(y) + quad * pitch_;
      const std::uint32_t* coarse = task_.added.row(y / 2) + quad * task_.added.pitch();
      for (int x = 0; x < width_; x += kWideLanes) {
        const auto once =
            hn::PromoteTo(wide, hn::LoadU(hn::Half<decltype(kU32)>(), coarse + x / 2));
        const auto sum = hn::SaturatedAdd(hn::BitCast(kU8, once | hn::ShiftLeft<32>(once)),
                                          hn::BitCast(kU8, load_words(fine + x)));
        hn::Store(hn::BitCast(kU32, sum), kU32, to + quad * pitch_ + x);
      }
    }
  }

  /// The pointwise convolution, for four channels from `first`.
  void mix(const std::uint32_t* upper, const std::uint32_t* lower, int pair, int first) const {
    if (upper != nullptr && lower != nullptr) {
      mix_rows<true, true>(upper, lower, pair, first);
    } else if (upper != nullptr) {
      mix_rows<true, false>(upper, lower, pair, first);
    } else if (lower != nullptr) {
      mix_rows<false, true>(upper, lower, pair, first);
    } else {
      mix_rows<false, false>(upper, lower, pair, first);
    }
  }

  /// The results of a row outside are 0.
  template <bool kHasUpper, bool kHasLower>
  HWY_NOINLINE void mix_rows(const std::uint32_t* upper, const std::uint32_t* lower, int pair,
                             int first) const {
    const PackedChannel* const channels = &task_.channels[first];
    Word* const to = mixed(pair, first);
    const std::ptrdiff_t next_channel = 2 * mixed_pitch_;
    const std::ptrdiff_t pitch = pitch_;
    const int quads = task_.input.quads;
    for (int x = 0, width = width_; x < width; x += kWideLanes) {
      I32 above[4] = {};
      I32 below[4] = {};
      HWY_UNROLL(4)
      for (int index = 0; index < 4; ++index) {
        above[index] = hn::Set(kI32, kHasUpper ? channels[index].offset : 0);
        below[index] = hn::Set(kI32, kHasLower ? channels[index].offset : 0);
      }
      for (int quad = 0; quad < quads; ++quad) {
        HWY_UNROLL(4)
        for (int index = 0; index < 4; ++index) {
          [[maybe_unused]] const I32 weights = hn::Set(kI32, channels[index].weights[quad]);
          if constexpr (kHasUpper) {
            above[index] =
                Products::add_quads(above[index], load_words(upper + quad * pitch + x), weights);
          }
          if constexpr (kHasLower) {
            below[index] =
                Products::add_quads(below[index], load_words(lower + quad * pitch + x), weights);
          }
        }
      }
      HWY_UNROLL(4)
      for (int index = 0; index < 4; ++index) {
        const I32 both =
            join_halves(hn::ShiftRight<4>(above[index]), hn::ShiftLeft<12>(below[index]));
        hn::Store(both, kI32, to + index * next_channel + x);
      }
    }
    for (int index = 0; index < 4; ++index) {
      to[index * next_channel - 1] = to[index * next_channel + width_] = 0;
    }
  }

  /// The depthwise convolution of rows 2 * pair and 2 * pair + 1. Only a head's is clamped.
  template <bool kIsHead, bool kPrefetches>
  HWY_INLINE void filter(int pair, int channel, Word* HWY_RESTRICT to) const {
    const Word* const upper = mixed(pair, channel) - 1;
    const Word* const lower = mixed(pair + 1, channel) - 1;
    I32 taps[12] = {};
    HWY_UNROLL(12)
    for (int tap = 0; tap < 12; ++tap) {
      taps[tap] = hn::Set(kI32, task_.channels[channel].pairs[tap / 4][tap % 4]);
    }
    const I32 bias = hn::Set(kI32, task_.channels[channel].bias);
    const int vectors = divide_up(width_, kWideLanes);
    Prefetcher input(task_.input, 2 * pair + 3, 2, channel, channels_, vectors);
    Prefetcher output = task_.output.words != nullptr
                            ? Prefetcher(task_.output, 2 * pair + 2, 2, channel, channels_, vectors)
                            : Prefetcher(task_.pooled, pair + 1, 1, channel, channels_, vectors);
    for (int x = 0, width = width_; x < width; x += kWideLanes) {
      if constexpr (kPrefetches) {
        input.advance();
        output.advance();
      }
      I32 above = bias;
      I32 below = bias;
      HWY_UNROLL(3)
      for (int column = 0; column < 3; ++column) {
        const I32 early = in_register(hn::LoadU(kI32, upper + x + column));
        const I32 late = in_register(hn::LoadU(kI32, lower + x + column));
        above = Products::add_pairs(above, early, taps[4 * column]);
        above = Products::add_pairs(above, late, taps[4 * column + 1]);
        below = Products::add_pairs(below, early, taps[4 * column + 2]);
        below = Products::add_pairs(below, late, taps[4 * column + 3]);
      }
      if constexpr (kIsHead) {
        const I32 least = hn::Set(kI32, -(1 << 28));
        const I32 most = hn::Set(kI32, (1 << 28) - 1);
        above = hn::ShiftLeft<3>(hn::Clamp(above, least, most));
        below = hn::ShiftLeft<3>(hn::Clamp(below, least, most));
      }
      hn::Store(join_halves(hn::ShiftRight<16>(above), below), kI32, to + x);
    }
  }

  template <bool kIsHead>
  HWY_NOINLINE void filter_quad(int pair, int first, Word* to) const {
    for (int index = 0; index < 4; ++index) {
      if (is_large_) {
        filter<kIsHead, true>(pair, first + index, to + index * pitch_);
      } else {
        filter<kIsHead, false>(pair, first + index, to + index * pitch_);
      }
    }
  }

  void finish_quad(int pair, int first) const {
    if (task_.is_head) {
      filter_quad<true>(pair, first, filtered_ + first * pitch_);
    } else {
      filter_quad<false>(pair, first, filtered_);
      store_quad(pair, first / 4);
    }
  }

  /// A map has room for one more row, in case its height is odd.
  HWY_NOINLINE void store_quad(int pair, int quad) const {
    const hn::ScalableTag<std::uint64_t> wide;
    const hn::Half<decltype(kU32)> half;
    const QuadMap output = task_.output;
    const QuadMap pooled = task_.pooled;
    std::uint32_t* const upper =
        output.words != nullptr ? output.row(2 * pair) + quad * pitch_ : nullptr;
    std::uint32_t* const largest =
        pooled.words != nullptr ? pooled.row(pair) + quad * pooled.pitch() : nullptr;
    const std::size_t next_row = output.row_words();
    const Word* const from = filtered_;
    const std::ptrdiff_t pitch = pitch_;
    for (int x = 0, width = width_; x < width; x += kWideLanes) {
      const I32 low = join_bytes(hn::Load(kI32, from + x), hn::Load(kI32, from + pitch + x));
      const I32 high =
          join_bytes(hn::Load(kI32, from + 2 * pitch + x), hn::Load(kI32, from + 3 * pitch + x));
      const I32 above = join_halves(low, hn::ShiftLeft<16>(high));
      const I32 below = join_halves(hn::ShiftRight<16>(low), high);
      if (upper != nullptr) {
        hn::Store(hn::BitCast(kU32, above), kU32, upper + x);
        hn::Store(hn::BitCast(kU32, below), kU32, upper + next_row + x);
      }
      if (largest != nullptr) {
        const I32 columns = larger_bytes(above, below);
        const I32 squares = larger_bytes(
            columns, hn::BitCast(kI32, hn::ShiftRight<32>(hn::BitCast(wide, columns))));
        hn::StoreU(hn::TruncateTo(half, hn::BitCast(wide, squares)), half, largest + x / 2);
      }
    }
  }

  void collect(int pair, std::vector<Cell>& cells) const {
    for (int y = 2 * pair; y < std::min(2 * pair + 2, task_.input.size.height); ++y) {
      for (int x = 0; x < width_; ++x) {
        const auto value = [&](int channel) {
          return static_cast<std::int16_t>(filtered_[channel * pitch_ + x] >> (16 * (y % 2)));
        };
        if (std::min(value(kClassLogit), value(kObjectLogit)) >= task_.least_logit) {
          Cell& cell = cells.emplace_back(Cell{.y = y, .x = x});
          for (int channel = 0; channel < kChannelBlock; ++channel) {
            cell.values[channel] = value(channel);
          }
        }
      }
    }
  }

  const LayerTask& task_;
  int width_;
  int pitch_;
  int channels_;
  bool is_large_;
  int mixed_pitch_;  ///< with a gap for the zeros at both ends
  std::uint32_t* input_rows_;
  Word* mixed_;
  Word* filtered_;
};

std::vector<Cell> run_layer(const LayerTask& task, int first, int end) {
  thread_local LayerScratch scratch;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  if (task.allows_vnni && __builtin_cpu_supports("avx512vnni")) {
    return LayerRun<VnniProducts>(task, scratch).run(first, end);
  }
#endif
  return LayerRun<PlainProducts>(task, scratch).run(first, end);
}

}  // namespace
}  // namespace facetrackd::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facetrackd::cpu {

HWY_EXPORT(run_layer);

std::vector<Cell> run_row_pairs(const LayerTask& task, int first, int end) {
  return HWY_DYNAMIC_DISPATCH(run_layer)(task, first, end);
}

}  // namespace facetrackd::cpu
#endif
