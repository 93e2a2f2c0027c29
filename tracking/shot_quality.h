// How good a picture of a face is. Its quality is the product of these two, each from 0 to 1.
#pragma once

#include "detection/image.h"

namespace facetrackd {

/// What is known without the pixels: the face's width, and its detector's score.
double shot_promise(int width, double score);

/// It depends on neither brightness nor contrast.
double sharpness(GreyView face);

}  // namespace facetrackd
