#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "tracking/matching/candidate.h"

namespace facetrackd::matching {

/// Edges are kept this many times over, which saves a step in each window that reads them.
inline constexpr int kEdgeScale = 8;

/// Writes both edges of a square's cells, but not of its first and last rows. It reads and writes
/// whole vectors, so up to 16 cells past the last cell.
void find_edges(const std::int16_t* shading, int side, std::int16_t* across, std::int16_t* down);

/// Each channel's cells, in rows as wide as a window, from the top of the window whose `down` is 0.
using WindowStrips = std::array<const std::int16_t*, kChannels>;

/// Normalises the windows and sets their costs. For a single one it also fills `appearance`, unless
/// that is null.
void find_costs(const WindowStrips& strips, bool fits_light, const Appearance& target,
                std::span<Candidate> windows, std::int8_t* appearance);

}  // namespace facetrackd::matching
