# Debian's CMake file for OpenCV comes only with all of OpenCV.
find_path(OPENCV_INCLUDE opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
foreach(part core imgproc imgcodecs)
  find_library(OPENCV_${part} opencv_${part} REQUIRED)
endforeach()
add_library(opencv_core INTERFACE)
target_include_directories(opencv_core SYSTEM INTERFACE ${OPENCV_INCLUDE})
target_link_libraries(opencv_core INTERFACE ${OPENCV_core})

find_package(PkgConfig REQUIRED)
pkg_check_modules(ffmpeg REQUIRED IMPORTED_TARGET GLOBAL libavformat libavcodec libavutil libswscale)
pkg_check_modules(avdevice REQUIRED IMPORTED_TARGET libavdevice)
pkg_check_modules(heif REQUIRED IMPORTED_TARGET libheif)
pkg_check_modules(pango REQUIRED IMPORTED_TARGET pangoft2)

ocelli_library(PUBLIC opencv_core ${OPENCV_imgproc} PRIVATE turbojpeg
  TEST_LINK PkgConfig::ffmpeg PkgConfig::heif)
ocelli_module(image_codec opencv_core ${OPENCV_imgcodecs})
ocelli_module(heif_decoder fmt::fmt PkgConfig::heif)
ocelli_module(video_decoder fmt::fmt PkgConfig::ffmpeg)
ocelli_module(video_encoder fmt::fmt PkgConfig::ffmpeg)
ocelli_module(v4l2 PkgConfig::avdevice)
ocelli_module(typesetter PkgConfig::pango)
