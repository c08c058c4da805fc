# Debian's CMake file for OpenCV comes only with all of OpenCV.
find_path(OPENCV_INCLUDE opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
foreach(part core imgproc imgcodecs videoio)
  find_library(OPENCV_${part} opencv_${part} REQUIRED)
endforeach()
add_library(opencv_core INTERFACE)
target_include_directories(opencv_core SYSTEM INTERFACE ${OPENCV_INCLUDE})
target_link_libraries(opencv_core INTERFACE ${OPENCV_core})

ocelli_library(PUBLIC opencv_core ${OPENCV_imgproc} PRIVATE turbojpeg)
ocelli_module(image_codec opencv_core ${OPENCV_imgcodecs})
ocelli_module(video_codec opencv_core ${OPENCV_videoio})
