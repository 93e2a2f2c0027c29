#pragma once
#include <cstdlib>
inline int X(const char* n, int d) { const char* v = std::getenv(n); return v ? std::atoi(v) : d; }
