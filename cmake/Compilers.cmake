# Language standards, warnings, and whether CUDA is part of this build (FACETRACKD_HAVE_CUDA).

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${FACETRACKD_WERROR})

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CCACHE})
endif()

# Fused multiply-add rounds once where the specification rounds twice, so it is off everywhere.
# g++ 12 reports -Wrestrict falsely inside std::string at -O3, and clang finds g++ 12's own
# std::stable_sort deprecated.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-Wall;-Wextra;-Wpedantic;-Wshadow>"
  "$<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>"
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--expt-relaxed-constexpr;-lineinfo>")

if(FACETRACKD_SANITIZE)
  add_compile_options(-fsanitize=${FACETRACKD_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer -O1 -g1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${FACETRACKD_SANITIZE})
  add_compile_definitions(FACETRACKD_FEW_SIMD_TARGETS)
endif()

set(FACETRACKD_HAVE_CUDA OFF)
string(TOUPPER "${FACETRACKD_CUDA}" cuda_choice)
if(FACETRACKD_CUDA)
  find_package(CUDAToolkit 12 QUIET)
  if(CUDAToolkit_FOUND AND EXISTS "${CUDAToolkit_NVCC_EXECUTABLE}")
    set(FACETRACKD_HAVE_CUDA ON)
  elseif(NOT cuda_choice STREQUAL "AUTO")
    message(FATAL_ERROR "FACETRACKD_CUDA is ON, but nvcc 12 or newer was not found")
  endif()
endif()

if(FACETRACKD_HAVE_CUDA)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;90" CACHE STRING "GPU generations to compile for")
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  # CMake 3.25.1 does not know nvcc's flag for C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  enable_language(CUDA)
  list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
  set(CMAKE_CUDA_STANDARD 20)
else()
  message(NOTICE "Building without CUDA: nvcc 12 or newer was not found, or is switched off")
endif()
